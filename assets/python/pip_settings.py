"""Print pip's network settings, after pip has merged its files and variables."""

import json

from pip._internal.commands import create_command

options, _ = create_command("install").parse_args([])
settings = {
    "indexes": [] if options.no_index else [options.index_url, *options.extra_index_urls],
    "links": options.find_links,
    "proxy": options.proxy,
    "cert": options.cert,
    "client": options.client_cert,
}
print(json.dumps(settings))

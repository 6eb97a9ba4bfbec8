"""Print pip's network settings, after pip has merged its files and variables."""

from __future__ import annotations

import configparser
import contextlib
import io
import json
import os
import re

import pip
from pip._internal.commands import create_command
from pip._vendor import certifi


def syntax_mistake(path: str) -> dict[str, str] | None:
    """Say where a file cannot be parsed. No line is quoted, since it can hold a secret."""
    try:
        configparser.RawConfigParser().read(path)
    except UnicodeDecodeError:
        return {"place": path, "why": "it is not UTF-8 text"}
    except configparser.Error as error:
        line = getattr(error, "lineno", None) or vars(error)["errors"][0][0]
        why = 'each line must be a [section] or, below one, "name = value", and none may repeat'
        return {"place": f"{path}, line {line}", "why": why}
    return None


def value_mistake(files: list[str], complaint: str) -> dict[str, str]:
    """Find the option that pip complains of."""
    for path in files:
        with open(path, errors="replace") as file:
            for number, line in enumerate(file, 1):
                name = re.split("[=:]", line)[0].strip().lower().replace("_", "-")
                if name and re.search(rf"(?:option|for) -*{re.escape(name)}[: ]", complaint):
                    why = f"pip does not accept that value of {name}"
                    return {"place": f"{path}, line {number}", "why": why}
    return {"place": "pip's settings", "why": "pip does not accept them. `pip install` says why"}


def read_settings() -> dict[str, object]:
    command = create_command("install")
    listed = [path for _, paths in command.parser.config.iter_config_files() for path in paths]
    files = [path for path in reversed(listed) if os.path.isfile(path) and os.access(path, os.R_OK)]
    said = io.StringIO()
    try:
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            options, _ = command.parse_args([])
    except SystemExit:
        mistakes = filter(None, map(syntax_mistake, files))
        return {"mistake": next(mistakes, None) or value_mistake(files, said.getvalue())}
    return {
        "files": files,
        # On a Mac, pip turns to this folder once it exists.
        "depends_on": [
            *listed,
            os.path.expanduser("~/Library/Application Support/pip"),
            pip.__file__,
        ],
        "indexes": [] if options.no_index else [options.index_url, *options.extra_index_urls],
        "default_index": command.parser.get_option("--index-url").default,
        "links": options.find_links,
        "proxy": options.proxy,
        "cert": options.cert,
        "client": options.client_cert,
        "roots": certifi.where(),
    }


print(json.dumps(read_settings()))

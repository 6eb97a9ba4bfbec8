// Package docs holds the manual, which the window shows without a network.
package docs

import "embed"

// Guide is the page to start from.
const Guide = "guide.md"

// Pages are the manual's pages, in Markdown.
//
//go:embed *.md
var Pages embed.FS

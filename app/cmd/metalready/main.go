// Command metalready is MetalReady's command line.
package main

import (
	"os"

	"metalready/app/cli"
)

func main() { os.Exit(cli.Main()) }

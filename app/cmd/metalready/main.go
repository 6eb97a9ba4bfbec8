// Command metalready is MetalReady's command line.
package main

import (
	"os"

	"metalready/app/cli"
	"metalready/app/engine"
)

func main() { os.Exit(cli.Main(engine.New)) }

// Command finish-bundle is a step of scripts/bundle.sh.
package main

import (
	"log"
	"os"

	"metalready/app/packaging"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: finish-bundle MetalReady.app COMMAND_LINE")
	}
	if err := packaging.Finish(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

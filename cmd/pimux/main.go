// Pimux is a terminal multiplexer for teams of Pi coding agents.
package main

import (
	"os"

	"pimux/cmd/pimux/internal/cli"
)

// version is set by the linker in a release.
var version string

func main() { os.Exit(cli.Run(version)) }

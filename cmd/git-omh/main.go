// Command git-omh runs coding agents with your own setup, each on its own branch in a rootless pod.
package main

import (
	"os"

	"github.com/git-omh/git-omh/internal/cli"
	"github.com/git-omh/git-omh/internal/pod/guest"
)

func main() {
	// Guest commands start inside hooks, so they don't wait for the parser to be built.
	if len(os.Args) > 2 && os.Args[1] == "guest" {
		os.Exit(guest.Main(os.Args[2], os.Args[3:]))
	}
	os.Exit(cli.Main(os.Args[1:]))
}

// Package guest dispatches to the programs that omh's binary is inside a pod.
// They are omh's own business, and no part of its interface.
package guest

import (
	"fmt"
	"os"

	"github.com/git-omh/git-omh/internal/feature/distil"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/guard"
	"github.com/git-omh/git-omh/internal/feature/handoff"
	"github.com/git-omh/git-omh/internal/feature/memory"
	"github.com/git-omh/git-omh/internal/pod/guest/attention"
	"github.com/git-omh/git-omh/internal/pod/guest/checkpoint"
	"github.com/git-omh/git-omh/internal/pod/guest/ferry"
	"github.com/git-omh/git-omh/internal/pod/guest/gateway"
	"github.com/git-omh/git-omh/internal/pod/guest/installer"
	"github.com/git-omh/git-omh/internal/pod/guest/keeper"
	"github.com/git-omh/git-omh/internal/pod/guest/mcpbridge"
	"github.com/git-omh/git-omh/internal/pod/guest/supervisor"
	"github.com/git-omh/git-omh/internal/pod/guest/verify"
)

// Main runs the named program and returns its exit status.
func Main(name string, args []string) int {
	program, known := map[string]func([]string) int{
		"attention":  attention.Main,
		"checkpoint": checkpoint.Main,
		"distil":     distil.Main,
		"ferry":      ferry.Main,
		"gateway":    gateway.Main,
		"git-guard":  guard.GitMain,
		"graph":      graph.Main,
		"guard":      guard.Main,
		"handoff":    handoff.Main,
		"install":    installer.AskMain,
		"installer":  installer.Main,
		"keeper":     keeper.Main,
		"mcpbridge":  mcpbridge.Main,
		"memory":     memory.Main,
		"supervisor": supervisor.Main,
		"verify":     verify.Main,
	}[name]
	if !known {
		fmt.Fprintf(os.Stderr, "omh: %q is not a guest program\n", name)
		return 2
	}
	return program(args)
}

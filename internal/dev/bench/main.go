// Bench measures each speed target beside its baseline. Its arguments pick suites by name.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"

	"github.com/git-omh/git-omh/internal/dev/bench/attentionbench"
	"github.com/git-omh/git-omh/internal/dev/bench/gatewaybench"
	"github.com/git-omh/git-omh/internal/dev/bench/graphbench"
	"github.com/git-omh/git-omh/internal/dev/bench/hooksbench"
	"github.com/git-omh/git-omh/internal/dev/bench/launchbench"
	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/bench/memorybench"
	"github.com/git-omh/git-omh/internal/dev/bench/profilebench"
	"github.com/git-omh/git-omh/internal/dev/bench/repobench"
	"github.com/git-omh/git-omh/internal/dev/bench/scopedbench"
	"github.com/git-omh/git-omh/internal/dev/tryout"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) error {
	suites := map[string]func(ctx context.Context, binary string) ([]measure.Row, error){
		"attention": attentionbench.Run,
		"task":      launchbench.Task,
		"cluster":   launchbench.Cluster,
		"first":     launchbench.First,
		"hooks":     hooksbench.Run,
		"launch":    launchbench.Run,
		"profile":   profilebench.Run,
		"remote":    launchbench.Remote,
		"repo":      repobench.Run,
		"gateway":   gatewaybench.Run,
		"graph":     graphbench.Run,
		"memory":    memorybench.Run,
		"scoped":    scopedbench.Run,
	}
	known := slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		needsRoot := func(name string) bool { return name == "remote" || name == "cluster" }
		names = slices.DeleteFunc(slices.Clone(known), needsRoot)
	}
	var rows []measure.Row
	var faults error
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("%s is not one of %v", name, known)
		}
		fmt.Fprintln(os.Stderr, "bench: measuring", name)
		measured, err := suites[name](ctx, os.Getenv(tryout.BinaryVariable))
		rows = append(rows, measured...)
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(measure.Print(os.Stdout, rows), faults)
}

// Command update moves each built-in harness to its newest release, where doctor proves no less on that.
// It prints the changes as a patch, since it runs as an ordinary user, who may be unable to write the checkout.
// Its arguments are the harnesses to try, and the default is all.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "update:", err)
		os.Exit(1)
	}
}

// run prints what it has kept even if another harness couldn't be tried.
func run(ctx context.Context, names []string) error {
	builtIn := home.Home{Dir: "/nonexistent"}
	if len(names) == 0 {
		names = adapters.Names(builtIn)
	}
	u := &updater{checkout: os.DirFS("."), prove: prove, log: os.Stderr, changed: map[string]string{}}
	var faults error
	for _, name := range names {
		adapter, err := adapters.Load(builtIn, name)
		if err == nil {
			err = u.update(ctx, adapter)
		}
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", name, err))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(u.changed)) {
		old, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		fmt.Printf("%s", diff.Diff("a/"+file, old, "b/"+file, []byte(u.changed[file])))
	}
	return faults
}

// prove runs doctor for a throwaway user, who has files as their own adapters.
func prove(ctx context.Context, harness string, files map[string]string) (result doctor.Result, err error) {
	binary := os.Getenv(tryout.BinaryVariable)
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	if err := testrepos.Files(files).Write(filepath.Join(user.Home, ".omh", "adapters")); err != nil {
		return result, err
	}
	// A row that fails is status 1, with a whole report.
	output, err := user.Command(ctx, user.Home, binary, "doctor", harness, "--json").Output()
	var report struct{ Harnesses []doctor.Result }
	if json.Unmarshal(output, &report) == nil && len(report.Harnesses) == 1 {
		return report.Harnesses[0], nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		output = append(output, exit.Stderr...)
	}
	return result, errors.Join(fmt.Errorf("doctor gave no result: %s", output), err)
}

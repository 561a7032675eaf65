// Package toolchain keeps tools in omh's cache, where pods mount them read-only.
// Each release is installed once, by mise, in a container.
package toolchain

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/pin"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// A Store installs tools and remembers which release each request got.
type Store struct {
	// Cache is omh's cache folder, usually ~/.cache/omh.
	Cache string
	// Progress announces each slow step. It may be nil.
	Progress func(line string)
}

// Mise returns the installer's npm package for an architecture.
func Mise(arch string) pin.Package {
	const version = "2026.9.15"
	if arch == "arm64" {
		return pin.Package{Name: "@jdxcode/mise-linux-arm64", Version: version}
	}
	return pin.Package{Name: "@jdxcode/mise-linux-x64", Version: version,
		Integrity: "sha512-ButPFGyztN0Rk/HOHvHuf+W80CkvQRAjbDWHvhGJc3PnL3e2KhCYZIOyjx8wPkhr9VJa/7sJZXpxtt5JLjsfaQ=="}
}

// Dir is the folder that a pod has at paths.Tools. A tool works only at the path where it was installed.
func (s Store) Dir() string { return filepath.Join(s.Cache, "toolchains", "installed") }

func (s Store) recordOf(r tool.Request) string {
	key := sha256.Sum256([]byte(r.String() + "\x00" + tool.Define(r.Name).Default))
	return filepath.Join(s.Cache, "toolchains", "requests", fmt.Sprintf("%x.json", key[:10]))
}

// absenceHolds is how long a tool that doesn't exist is not looked for again.
const absenceHolds = 24 * time.Hour

func (s Store) recall(r tool.Request) (tool.Receipt, bool) {
	receipt, found := tool.ReadReceipt(s.recordOf(r))
	if !found {
		return receipt, false
	}
	if receipt.Absent {
		info, err := os.Stat(s.recordOf(r))
		return receipt, err == nil && time.Since(info.ModTime()) < absenceHolds
	}
	// Dating the tool's own receipt both shows that it is there, and keeps it from being pruned.
	now := time.Now()
	return receipt, os.Chtimes(filepath.Join(s.Dir(), receipt.Folder(), tool.ReceiptFile), now, now) == nil
}

// Known returns a receipt for each request, and whether that leaves nothing to install.
func (s Store) Known(requests []tool.Request) (receipts []tool.Receipt, complete bool) {
	complete = true
	for _, request := range requests {
		receipt, found := s.recall(request)
		if !found {
			receipt, complete = tool.Receipt{}, false
		}
		receipts = append(receipts, receipt)
	}
	return receipts, complete
}

// Ensure returns a receipt for each request. A tool that can't be installed has a Failure, and is no error.
// workshop is a container with a network, omh and mise.
func (s Store) Ensure(
	ctx context.Context, engine pod.Engine, workshop pod.Container, requests []tool.Request,
) ([]tool.Receipt, error) {
	if receipts, complete := s.Known(requests); complete {
		return receipts, nil
	}
	waiting := time.AfterFunc(time.Second, func() { s.tell("waiting for another omh that is installing tools") })
	unlock, err := atomicfile.Lock(ctx, s.Dir()+".lock")
	waiting.Stop()
	if err != nil {
		return nil, err
	}
	defer unlock()

	// Another back end may run a package's own scripts, so each of those gets a container to itself.
	receipts, _ := s.Known(requests)
	batches := [][]int{nil}
	for i, request := range requests {
		switch {
		case receipts[i].Name != "":
		case request.Foreign():
			batches = append(batches, []int{i})
		default:
			batches[0] = append(batches[0], i)
		}
	}
	for _, batch := range batches {
		var words []string
		for _, i := range batch {
			words = append(words, requests[i].String())
		}
		installed, err := s.install(ctx, engine, workshop, words)
		if err != nil {
			return nil, fmt.Errorf("install %s: %w", strings.Join(words, ", "), err)
		}
		for n, i := range batch {
			receipts[i] = installed[n]
			if err := s.keep(ctx, engine.Copies(), requests[i], receipts[i]); err != nil {
				return nil, err
			}
		}
	}
	return receipts, agentdir.Dir(s.staging()).RemoveAll()
}

// staging is the only folder that the installer can write, so a bad install can't touch another tool.
func (s Store) staging() string { return filepath.Join(s.Cache, "toolchains", "staging") }

func (s Store) install(
	ctx context.Context, engine pod.Engine, workshop pod.Container, words []string,
) ([]tool.Receipt, error) {
	if words == nil {
		return nil, nil
	}
	s.tell("installing " + strings.Join(words, ", ") + ", once")
	err := errors.Join(agentdir.Dir(s.staging()).RemoveAll(), os.MkdirAll(s.staging(), 0o755), os.MkdirAll(s.Dir(), 0o755))
	if err != nil {
		return nil, err
	}
	if copies := engine.Copies(); copies != nil {
		if err := copies.Delete(ctx, s.staging()); err != nil {
			return nil, err
		}
	}
	const shared = "/run/omh/installed"
	workshop.Command = append([]string{paths.Omh, "guest", "installer", paths.Tools, shared}, words...)
	workshop.Mounts = append(slices.Clone(workshop.Mounts),
		pod.Mount{Source: s.staging(), Target: paths.Tools},
		pod.Mount{Source: s.Dir(), Target: shared, ReadOnly: true})
	result, err := engine.RunOnce(ctx, workshop)
	if err != nil {
		return nil, err
	}
	var receipts []tool.Receipt
	if json.Unmarshal(result.Stdout, &receipts) != nil || len(receipts) != len(words) {
		return nil, notice.Errorf("the installer ended with status %d: %s", result.Exit,
			notice.Escape(string(result.Stderr))).Hinting("git omh doctor")
	}
	return receipts, nil
}

// keep moves a new tool into the store in one step, and then records which request it answers.
func (s Store) keep(ctx context.Context, copies pod.Copies, request tool.Request, receipt tool.Receipt) error {
	if receipt.Failure != "" && !receipt.Absent {
		return nil
	}
	if receipt.Name != request.Name {
		return fmt.Errorf("the installer was asked for %s, and reports %.80q", request.Name, receipt.Name)
	}
	staged, final := filepath.Join(s.staging(), receipt.Folder()), filepath.Join(s.Dir(), receipt.Folder())
	if copies != nil && !receipt.Absent {
		// The tool stays on the engine, and the host has only its receipt.
		if err := copies.Move(ctx, staged, final); err != nil {
			return err
		}
		if err := atomicfile.WriteJSON(filepath.Join(final, tool.ReceiptFile), receipt, 0o644); err != nil {
			return err
		}
	} else if info, err := os.Lstat(staged); err == nil && info.IsDir() {
		// The installer found no receipt there, so whatever has that name is a leftover.
		if err := errors.Join(agentdir.Dir(final).RemoveAll(), os.Rename(staged, final)); err != nil {
			return err
		}
	}
	return atomicfile.WriteJSON(s.recordOf(request), receipt, 0o644)
}

// Stale returns the folders of the tools that no launch has used for that long.
func (s Store) Stale(unusedFor time.Duration) []string {
	var stale []string
	entries, _ := os.ReadDir(s.Dir())
	for _, entry := range entries {
		dir := filepath.Join(s.Dir(), entry.Name())
		if info, err := os.Stat(filepath.Join(dir, tool.ReceiptFile)); err != nil || time.Since(info.ModTime()) > unusedFor {
			stale = append(stale, dir)
		}
	}
	return stale
}

// Remove deletes a tool's folder, its receipt first, so that a half-deleted one is never used.
func Remove(dir string) error {
	_ = os.Remove(filepath.Join(dir, tool.ReceiptFile)) // a leftover has none
	return agentdir.Dir(dir).RemoveAll()
}

func (s Store) tell(line string) {
	if s.Progress != nil {
		s.Progress(line)
	}
}

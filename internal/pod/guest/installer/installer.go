// Package installer has mise install tools. It runs in a container that has a network, and neither
// the agent nor a repository's files: a mise.toml can run commands.
package installer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// An Installer installs into Dir what Shared lacks.
type Installer struct {
	Dir, Shared string
	// scratch is mise's home, so that it reads no configuration and keeps nothing.
	scratch string
}

// Main installs tools side by side, and prints a receipt for each: [--link] FOLDER SHARED_FOLDER TOOL….
// --link is for the agent's own requests: their programs also go into FOLDER/bin.
func Main(args []string) int {
	link := len(args) > 0 && args[0] == "--link"
	if link {
		args = args[1:]
	}
	if len(args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: omh guest installer [--link] FOLDER SHARED_FOLDER TOOL…")
		return 2
	}
	scratch, err := os.MkdirTemp("", "mise")
	if err == nil && link {
		err = confine(args[0])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratch)
	words := args[2:]
	receipts := make([]tool.Receipt, len(words))
	var group errgroup.Group
	group.SetLimit(4)
	for n, word := range words {
		group.Go(func() error {
			i := Installer{Dir: args[0], Shared: args[1], scratch: filepath.Join(scratch, strconv.Itoa(n))}
			if err := i.satisfy(word, link, &receipts[n]); err != nil {
				receipts[n].Failure = err.Error()
			}
			return nil
		})
	}
	_ = group.Wait() // each failure is in its receipt
	_ = json.NewEncoder(os.Stdout).Encode(receipts)
	return 0
}

func (i Installer) satisfy(word string, link bool, receipt *tool.Receipt) error {
	receipt.Version = tool.ReceiptVersion
	request, err := tool.Parse(word)
	if err != nil {
		return err
	}
	receipt.Name = request.Name
	definition := tool.Define(request.Name)
	source := "conda:" + definition.Package
	if request.Foreign() {
		source = request.Name
	}
	available, err := i.mise("ls-remote", source)
	if err != nil {
		return err
	}
	receipt.Release, receipt.Nearest = definition.Choose(strings.Fields(available), request.Version)
	if receipt.Release == "" {
		receipt.Absent = true
		return fmt.Errorf("there is no release of %s", strings.Replace(source, "conda:", "conda-forge's package ", 1))
	}

	prefix := filepath.Join(i.Shared, receipt.Folder())
	installed, found := tool.ReadReceipt(filepath.Join(prefix, tool.ReceiptFile))
	if !found {
		prefix = filepath.Join(i.Dir, receipt.Folder())
		if installed, err = i.install(source, definition, *receipt, prefix); err != nil {
			return err
		}
	}
	receipt.Programs = installed.Programs
	if link {
		return i.link(word, prefix, installed.Programs)
	}
	return nil
}

func (i Installer) install(source string, d tool.Definition, receipt tool.Receipt, prefix string) (tool.Receipt, error) {
	unlock, err := atomicfile.Lock(context.Background(), prefix+".lock")
	if err != nil {
		return receipt, err
	}
	defer unlock()
	file := filepath.Join(prefix, tool.ReceiptFile)
	if installed, found := tool.ReadReceipt(file); found {
		return installed, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return receipt, err
	}
	if _, err := i.mise("install-into", source+"@"+receipt.Release, prefix); err != nil {
		return receipt, err
	}
	if d.AfterInstall != "" {
		script := exec.Command("sh", "-ec", d.AfterInstall)
		script.Dir = prefix
		if output, err := script.CombinedOutput(); err != nil {
			return receipt, fmt.Errorf("set it up: %w: %s", err, output)
		}
	}
	receipt.Programs = programsOf(prefix, d)
	return receipt, atomicfile.WriteJSON(file, receipt, 0o644)
}

// programsOf leaves out the programs of a package's dependencies, which share its bin.
//
// mise lists the package's own in .mise-bins, as wrappers that activate its conda environment. An
// unknown tool may need that. A known one is run directly, since with the wrapper Maven would
// use the Java that came with it, and not the project's.
func programsOf(prefix string, d tool.Definition) []string {
	for _, dir := range []string{".mise-bins", "bin", "node_modules/.bin", "."} {
		entries, _ := os.ReadDir(filepath.Join(prefix, dir))
		names := slices.Clone(d.Provides)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if d.Known {
			dir = "bin"
		}
		var programs []string
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if _, err := exec.LookPath(filepath.Join(prefix, dir, name)); err == nil {
				programs = append(programs, filepath.Join(dir, name))
			}
		}
		if programs != nil {
			return programs
		}
	}
	return nil
}

// link puts a tool's programs on the agent's PATH, and notes that it was asked for.
func (i Installer) link(word, prefix string, programs []string) error {
	bin := filepath.Join(i.Dir, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	for _, program := range programs {
		if err := renameio.Symlink(filepath.Join(prefix, program), filepath.Join(bin, filepath.Base(program))); err != nil {
			return err
		}
	}
	list, err := os.OpenFile(filepath.Join(i.Dir, paths.AddedList), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(list, word)
	return errors.Join(err, list.Close())
}

// mise returns what it printed. It reports a failed listing only as a warning, so that counts as a failure.
func (i Installer) mise(args ...string) (string, error) {
	if err := os.MkdirAll(i.scratch, 0o700); err != nil {
		return "", err
	}
	var stdout, stderr strings.Builder
	cmd := exec.Command(paths.Mise, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = i.scratch, &stdout, &stderr
	cmd.Env = append(os.Environ(), "HOME="+i.scratch, "MISE_EXPERIMENTAL=1", "MISE_USE_VERSIONS_HOST=0",
		"MISE_NO_CONFIG=1", "MISE_YES=1", "MISE_LOG_LEVEL=warn", "MISE_FETCH_REMOTE_VERSIONS_TIMEOUT=2m", "NO_COLOR=1")
	err := cmd.Run()
	if err == nil && (args[0] != "ls-remote" || stdout.Len() > 0 || stderr.Len() == 0) {
		return stdout.String(), nil
	}
	complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\nmise ERROR Version")
	return "", fmt.Errorf("%.400s", cmp.Or(strings.Join(strings.Fields(complaint), " "), fmt.Sprint(err)))
}

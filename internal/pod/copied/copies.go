package copied

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/streams"
)

// Copies is the engine itself.
func (e *Engine) Copies() pod.Copies { return e }

func (e *Engine) cacheDir() string { return filepath.Join(e.Home.Cache, "engines", e.Name) }

// Site describes the engine. All that the host knows of its volume is kept under the volume's
// name, so one that has been deleted and made again is not taken to hold anything.
func (e *Engine) Site(ctx context.Context) (pod.Site, error) {
	volume, err := e.volumeName(ctx)
	if err != nil {
		return pod.Site{}, err
	}
	arch, err := e.arch(ctx)
	return pod.Site{Arch: arch, Cache: filepath.Join(e.cacheDir(), volume), Volume: volume, Nearby: e.Nearby}, err
}

func (e *Engine) volumeName(ctx context.Context) (string, error) {
	e.mutex.Lock()
	known := e.volume
	e.mutex.Unlock()
	if known != "" {
		return known, nil
	}
	conn, err := e.openStream(ctx, Place{})
	if err != nil {
		return "", err
	}
	conn.Close()
	return e.volumeName(ctx)
}

type archRecord struct {
	Version int    `json:"version"`
	Arch    string `json:"arch"`
}

// arch is remembered, since asking an engine about itself is slow.
func (e *Engine) arch(ctx context.Context) (string, error) {
	file := filepath.Join(e.cacheDir(), fmt.Sprintf("arch-%.6x.json", sha256.Sum256([]byte(e.Setup))))
	var record archRecord
	content, _ := os.ReadFile(file)
	if json.Unmarshal(content, &record) == nil && record.Version == 1 {
		return record.Arch, nil
	}
	info, err := e.Info(ctx)
	if err != nil {
		return "", err
	}
	return info.Arch, atomicfile.WriteJSON(file, archRecord{1, info.Arch}, 0o644)
}

func (e *Engine) host(ctx context.Context) (mirror.Host, error) {
	volume, err := e.volumeName(ctx)
	dial := func(ctx context.Context) (io.ReadWriteCloser, error) {
		conn, err := e.openStream(ctx, Place{})
		if err != nil {
			return nil, err
		}
		return conn, streams.Send(conn, streams.Call{})
	}
	// What is known of the cache's copies goes with the cache.
	state := func(path string) string {
		if strings.HasPrefix(path, e.Home.Cache+"/") {
			return filepath.Join(e.cacheDir(), volume, "agreed")
		}
		return e.Home.State("engines", volume)
	}
	return mirror.Host{State: state, Dial: dial}, err
}

// Pull brings what the engine's containers have changed in these trees.
func (e *Engine) Pull(ctx context.Context, trees ...mirror.Tree) (mirror.Report, error) {
	defer trace.Start(ctx, "engine", "pull")()
	host, err := e.host(ctx)
	if err != nil {
		return mirror.Report{}, err
	}
	report, err := host.Pull(ctx, trees...)
	return report, e.explain(err)
}

// Push sends what the host has changed in these trees.
func (e *Engine) Push(ctx context.Context, trees ...mirror.Tree) (mirror.Report, error) {
	defer trace.Start(ctx, "engine", "push")()
	host, err := e.host(ctx)
	if err != nil {
		return mirror.Report{}, err
	}
	report, err := host.Push(ctx, trees...)
	return report, e.explain(err)
}

// Move renames the copy of a folder.
func (e *Engine) Move(ctx context.Context, from, to string) error {
	host, err := e.host(ctx)
	if err != nil {
		return err
	}
	return e.explain(host.Move(ctx, from, to))
}

// Delete removes the copies of these folders.
func (e *Engine) Delete(ctx context.Context, dirs ...string) error {
	host, err := e.host(ctx)
	if err != nil {
		return err
	}
	return e.explain(host.Delete(ctx, dirs...))
}

// List returns the names in the copy of a folder.
func (e *Engine) List(ctx context.Context, dir string) ([]string, error) {
	host, err := e.host(ctx)
	if err != nil {
		return nil, err
	}
	return host.List(ctx, dir)
}

func (e *Engine) explain(err error) error {
	if err == nil || notice.HintOf(err) != "" {
		return err
	}
	return notice.Errorf("can't copy files to or from the engine %s: %w", e.Name, err).
		Hinting("run the command again; git omh doctor --engine %s checks the connection", e.Name)
}

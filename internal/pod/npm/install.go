// Package npm keeps pinned npm packages, such as harnesses, in omh's cache.
// npm only fetches a package. It is checked and unpacked here, and none of its scripts run.
package npm

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

// An Installer installs packages under Cache/tools.
type Installer struct {
	// Cache is omh's cache folder, usually ~/.cache/omh.
	Cache string
	// Progress announces each slow step. It may be nil.
	Progress func(line string)
	// Image gives an image that has npm. It is called only if the host has none.
	Image func(context.Context) (engine pod.Engine, id string, err error)
}

// Dir returns the folder that holds the package's files once it is installed.
func (i Installer) Dir(p pin.Package) string { return filepath.Join(i.home(p), "package") }

// Installed reports whether Ensure has nothing to do.
func (i Installer) Installed(p pin.Package) bool {
	_, err := os.Stat(i.Dir(p))
	return err == nil
}

// home is named for the checksum too, so what was taken on trust never passes for what is pinned.
func (i Installer) home(p pin.Package) string {
	name := strings.ReplaceAll(p.String(), "/", "+")
	pinned := p.Integrity + p.Embedded
	if p.Lock != "" {
		pinned += p.Lock + p.CPU
	}
	if pinned != "" {
		sum := sha512.Sum512([]byte(pinned))
		name += fmt.Sprintf("_%x", sum[:6])
	}
	return filepath.Join(i.Cache, "tools", name)
}

// Ensure installs the package unless it is there, and returns Dir.
func (i Installer) Ensure(ctx context.Context, p pin.Package) (string, error) {
	if i.Installed(p) {
		return i.Dir(p), nil
	}
	if err := p.Validate(); err != nil {
		return "", err
	}
	waiting := time.AfterFunc(time.Second, func() {
		i.tell("waiting for another omh that is installing " + p.String())
	})
	unlock, err := atomicfile.Lock(ctx, i.home(p)+".lock")
	waiting.Stop()
	if err != nil {
		return "", err
	}
	defer unlock()
	if !i.Installed(p) {
		if err := i.install(ctx, p); err != nil {
			return "", fmt.Errorf("install %s: %w", p, err)
		}
	}
	return i.Dir(p), nil
}

// receipt lies beside the package, and says what exactly was installed.
type receipt struct {
	Version   int    `json:"version"`
	Package   string `json:"package"`
	Integrity string `json:"integrity"`
}

func (i Installer) install(ctx context.Context, p pin.Package) error {
	i.tell(fmt.Sprintf("installing %s, once", p))
	work := i.home(p) + ".partial"
	if err := errors.Join(os.RemoveAll(work), os.RemoveAll(i.home(p)), os.Mkdir(work, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(work)

	archive, err := i.fetch(ctx, p, work)
	if err != nil {
		return err
	}
	integrity, err := integrityOf(archive)
	if err != nil {
		return err
	}
	if p.Integrity != "" && integrity != p.Integrity {
		return notice.Errorf("the download's checksum is %s, and not the pinned %s", integrity, p.Integrity).
			Hinting("check which registry serves it with npm config get registry; " +
				"if you changed the version, change its checksum too")
	}
	whole := filepath.Join(work, "whole")
	dir := filepath.Join(whole, "package")
	if err := unpack(archive, dir); err != nil {
		return err
	}
	if p.Embedded != "" {
		if err := unpackEmbedded(dir, p.Embedded); err != nil {
			return err
		}
	}
	if p.Lock != "" {
		if err := i.addDependencies(ctx, p, work, dir); err != nil {
			return err
		}
	}
	err = atomicfile.WriteJSON(filepath.Join(whole, "receipt.json"), receipt{1, p.String(), integrity}, 0o644)
	if err != nil {
		return err
	}
	return os.Rename(whole, i.home(p))
}

func integrityOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha512.New()
	_, err = io.Copy(hash, file)
	return "sha512-" + base64.StdEncoding.EncodeToString(hash.Sum(nil)), err
}

func (i Installer) tell(line string) {
	if i.Progress != nil {
		i.Progress(line)
	}
}

package launch

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A toolbox is how one pod sees the tools: a folder of links and small scripts, named for its content.
type toolbox struct {
	dir    string
	mounts []pod.Mount
	env    map[string]string
	// links and files are what the folder holds, by name.
	links, files map[string]string
}

const (
	harnessNodeInPod = paths.Toolbox + "/harness/node"
	servicesProgram  = "omh-services"
	installProgram   = "omh-install"
)

func (t toolbox) has(program string) bool {
	return t.links["bin/"+program] != "" || t.files["bin/"+program] != ""
}

// planToolbox decides what is on the pod's PATH. It touches no file.
func (l *Launcher) planToolbox(m machine) toolbox {
	t := toolbox{env: maps.Clone(l.wanted().env), links: map[string]string{}, files: map[string]string{}}
	t.env["PATH"] = podPath(m.images.Repo)
	t.files["bin/"+installProgram] = "#!/bin/sh\nexec " + paths.Omh + ` guest install "$@"` + "\n"
	t.files["resolv.conf"] = "nameserver 127.0.0.1\n"
	// Harnesses run commands in a login shell, where Debian resets the PATH.
	t.files["profile.sh"] = notice.ShellCode("export", "PATH="+t.env["PATH"]) + "\n"

	receipts := m.receipts
	if _, needed := l.harnessNode(); needed {
		last := len(receipts) - 1
		t.links["harness/node"] = path.Join(paths.Tools, receipts[last].Folder(), "bin", "node")
		receipts = receipts[:last]
	}
	// The earliest request wins a program that two tools have.
	for _, receipt := range slices.Backward(receipts) {
		prefix := path.Join(paths.Tools, receipt.Folder())
		for _, program := range receipt.Programs {
			t.links["bin/"+path.Base(program)] = path.Join(prefix, program)
		}
		for name, value := range tool.Define(receipt.Name).Env {
			if receipt.Failure == "" {
				t.env[name] = strings.ReplaceAll(value, "{{prefix}}", prefix)
			}
		}
	}
	for _, manager := range m.managers {
		dir := path.Join(paths.Managers, manager.Name)
		t.mounts = append(t.mounts, readOnly(l.installer().Dir(manager.Package), dir))
		for program, command := range manager.Programs {
			delete(t.links, "bin/"+program)
			t.files["bin/"+program] = "#!/bin/sh\nexec " + strings.ReplaceAll(command, "$dir", dir) + ` "$@"` + "\n"
		}
	}
	t.linkCompiler(m.images.Repo, l.site().Arch)
	l.addServices(&t, receipts)
	return t
}

// linkCompiler gives the image's compiler the names that conda-forge's Go, Ruby and Python were built with.
func (t toolbox) linkCompiler(img image.Image, arch string) {
	cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[arch]
	for _, program := range strings.Fields("cc c++ gcc g++ ar ld nm ranlib strip") {
		if img.Has(program) && img.Has("cc") {
			t.files["bin/"+cpu+"-conda-linux-gnu-"+program] = "#!/bin/sh\nexec " + program + ` "$@"` + "\n"
		}
	}
}

func podPath(img image.Image) string {
	dirs := []string{paths.Added + "/bin", paths.Toolbox + "/bin"}
	dirs = append(dirs, filepath.SplitList(cmp.Or(img.Path, "/usr/local/bin:/usr/bin:/bin"))...)
	dirs = append(dirs, paths.Home+"/.local/bin", paths.Home+"/go/bin", paths.Caches+"/cargo/bin", paths.Caches+"/gems/bin")
	return strings.Join(dirs, ":")
}

func (l *Launcher) makeToolbox(m machine) (toolbox, error) {
	t := l.planToolbox(m)
	digest := sha256.Sum256(fmt.Append(nil, t.links, t.files)) // fmt sorts a map's keys
	t.dir = l.cachePath("toolboxes", fmt.Sprintf("%x", digest[:8]))
	t.mounts = append(t.mounts, readOnly(l.toolStore().Dir(), paths.Tools), readOnly(t.dir, paths.Toolbox))
	if _, err := os.Stat(t.dir); err == nil {
		return t, nil
	}
	draft := t.dir + "." + rand.Text()
	defer os.RemoveAll(draft)
	err := errors.Join(os.MkdirAll(l.toolStore().Dir(), 0o755),
		os.MkdirAll(filepath.Join(draft, "bin"), 0o755), os.MkdirAll(filepath.Join(draft, "harness"), 0o755))
	for name, target := range t.links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(draft, name)))
	}
	for name, content := range t.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(draft, name), []byte(content), 0o755))
	}
	if err != nil {
		return t, err
	}
	if err := os.Rename(draft, t.dir); err != nil && !errors.Is(err, fs.ErrExist) { // another omh's is the same
		return t, err
	}
	return t, nil
}

// AddedTools lists what a session has installed for itself, and the settings don't have.
func AddedTools(s *session.Session, inForce *settings.Settings) []string {
	list, _ := agentdir.Dir(addedDir(s)).Read(paths.AddedList, textfile.MaxSize)
	added := []string{}
	for word := range strings.Lines(string(list)) {
		word = strings.TrimSpace(word)
		if _, err := tool.Parse(word); err == nil && !slices.Contains(added, word) && !slices.Contains(inForce.Tools, word) {
			added = append(added, word)
		}
	}
	return added
}

func addedDir(s *session.Session) string { return s.StatePath(session.AddedTools) }

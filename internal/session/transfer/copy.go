package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/bundle"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/session"
)

// A Copy is made as cp -r makes it: into Target if that is a folder, ends in a slash
// or has several sources, and otherwise under that name. The pod's paths are absolute.
type Copy struct {
	Session *session.Session
	Sources []string
	Target  string
	Force   bool
}

// names returns the folder that the sources go to, and what each is called there.
func (c Copy) names(targetIsFolder bool) (dir string, names []string, err error) {
	if !targetIsFolder && len(c.Sources) == 1 && !strings.HasSuffix(c.Target, "/") {
		return path.Dir(c.Target), []string{path.Base(c.Target)}, nil
	}
	for _, source := range c.Sources {
		name := path.Base(source)
		if name == "/" || slices.Contains(names, name) {
			return "", nil, notice.Usagef("%s would have no name of its own in %s", source, c.Target).
				Hinting("copy it by itself, to a new name")
		}
		names = append(names, name)
	}
	return path.Clean(c.Target), names, nil
}

// In copies from this machine to the pod, and returns the paths that it made.
func (c Copy) In(ctx context.Context) ([]string, error) {
	var resolved []string
	for _, source := range c.Sources {
		file, err := resolve(c.Session, source)
		if err != nil {
			return nil, err
		}
		resolved = append(resolved, file)
	}
	isFolder := client.Command{Argv: []string{"test", "-d", c.Target}}
	exit, err := c.Session.Supervisor().Run(ctx, isFolder, client.Streams{})
	if err != nil {
		return nil, err
	}
	dir, names, err := c.names(exit == 0)
	if err != nil {
		return nil, err
	}
	err = send(ctx, c.Session, dir, names, c.Force, func(p bundle.Packer) error {
		for i, file := range resolved {
			if err := pack(ctx, p, file, names[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return within(dir, names), err
}

func pack(ctx context.Context, p bundle.Packer, file, as string) error {
	root, err := os.OpenRoot(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer root.Close()
	return p.Add(ctx, root, filepath.Base(file), as)
}

// Out copies from the pod to this machine, and returns the paths that it made.
func (c Copy) Out(ctx context.Context) ([]string, error) {
	info, err := os.Stat(c.Target)
	dir, names, err := c.names(err == nil && info.IsDir())
	if err != nil {
		return nil, err
	}
	if err := refuseAgents(c.Session, path.Join(dir, names[0])); err != nil {
		return nil, err
	}
	if _, err := resolve(c.Session, deepestFolder(dir)); err != nil {
		return nil, err
	}
	made := within(dir, names)
	for _, file := range made {
		info, err := os.Lstat(file)
		if err == nil && (info.IsDir() || !c.Force) {
			return nil, errExists(file)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for i, source := range c.Sources {
		if err := c.fetch(ctx, source, made[i]); err != nil {
			return made[:i], err
		}
	}
	return made, nil
}

// deepestFolder is as much of dir as exists.
func deepestFolder(dir string) string {
	for {
		if _, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

const emit = `
real=$(realpath -e -- "$1")
exec tar -cf - --hard-dereference -C "${real%/*}/" "./${real##*/}"`

// fetch unpacks beside file first. So the pod chooses no name outside it, and a copy that fails leaves nothing.
func (c Copy) fetch(ctx context.Context, source, file string) error {
	stage, err := os.MkdirTemp(filepath.Dir(file), ".omh-")
	if err != nil {
		return err
	}
	defer agentdir.Dir(stage).RemoveAll() //nolint:errcheck // it is empty unless the copy has failed

	stream, writer := io.Pipe()
	defer stream.Close()
	go func() { writer.CloseWithError(script(ctx, c.Session, client.Streams{Out: writer}, emit, source)) }()
	skipped, err := bundle.Unpack(stream, stage, false)
	_, unfinished := io.Copy(io.Discard, io.LimitReader(stream, 1<<20)) // tar's padding, and then how it ended
	if err = cmp.Or(err, unfinished); err != nil {
		return notice.Errorf("copy %s: %w", source, err).
			Hinting("git omh s shell %s shows what is there", c.Session.Name)
	}
	top, err := os.ReadDir(stage)
	if err != nil || len(top) != 1 {
		return cmp.Or(err, errors.New(source+" is neither a file nor a folder"))
	}
	if skipped != nil {
		c.Session.Store.Notify(notice.New("not-copied", "links and special files are left out: %s",
			notice.Some(skipped, 5)).Hinting("copy a link by its own name to get what it leads to"))
	}
	return os.Rename(filepath.Join(stage, top[0].Name()), file)
}

func within(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, path.Join(dir, name))
	}
	return paths
}

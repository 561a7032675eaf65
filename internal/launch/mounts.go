package launch

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// prepareMounts makes what the pod's mounts need on the host: their sources, and their places in the agent's home.
func (p podSpec) prepareMounts(spec pod.Spec) error {
	s := p.session
	err := errors.Join(agentdir.Dir(s.SocketPath()).RemoveAll(), os.MkdirAll(s.RunPath(), 0o700),
		os.WriteFile(p.gitLinkFile(), []byte(p.gitLink()), 0o644))
	if err != nil {
		return err
	}
	err = errors.Join(os.MkdirAll(p.cachePath("deps"), 0o700),
		p.writeTrust(), p.writeRegistryFiles(), p.dropOldPath())
	if err != nil {
		return err
	}
	for _, container := range spec.Containers {
		for _, mount := range container.Mounts {
			if _, err := os.Stat(mount.Source); errors.Is(err, fs.ErrNotExist) {
				if err := os.MkdirAll(mount.Source, 0o700); err != nil {
					return err
				}
			}
		}
	}
	for _, mount := range spec.Containers[0].Mounts {
		if name, inHome := strings.CutPrefix(mount.Target, paths.Home+"/"); inHome {
			info, err := os.Stat(mount.Source)
			if err != nil {
				return err
			}
			if err := s.AgentHome().MountPoint(name, info.IsDir()); err != nil {
				return err
			}
		}
	}
	if err := p.preview.models.linkLogin(s.AgentHome()); err != nil {
		return err
	}
	for _, seed := range p.preview.Plan.Seeds {
		if name := strings.TrimPrefix(seed.Path, paths.Home+"/"); !s.AgentHome().Has(name) {
			if err := s.AgentHome().Write(name, []byte(seed.Content), 0o600); err != nil {
				return err
			}
		}
	}
	if err := s.AgentHome().MountPoint(strings.TrimPrefix(paths.Inbox, paths.Home+"/"), true); err != nil {
		return err
	}
	return s.AgentHome().MountPoint(strings.TrimPrefix(paths.HookState, paths.Home+"/"), true)
}

// dropOldPath removes the PATH that version 1 of a session has in its ~/.profile, which would hide the tools.
func (p podSpec) dropOldPath() error {
	const start = "PATH=" + paths.Profile + "/bin:"
	home := p.session.AgentHome()
	content, _ := home.Read(".profile", textfile.MaxSize)
	if !bytes.HasPrefix(content, []byte(start)) {
		return nil
	}
	_, rest, _ := bytes.Cut(content, []byte("\n"))
	return home.Write(".profile", rest, 0o600)
}

package cli

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/transfer"
)

type cpCmd struct {
	Paths []string `arg:"" name:"path" sep:"none" help:"The sources, and then the target. The pod's are SESSION:PATH, or :PATH for the default session."`
	Force bool     `short:"f" help:"Replace a file that is there."`
}

type cpReport struct {
	Session string `json:"session"`
	// Direction is in or out, and Paths are the copies.
	Direction string   `json:"direction"`
	Paths     []string `json:"paths"`
}

func (c *cpCmd) Run(env *Env) error {
	name, inward, err := c.direction()
	if err != nil {
		return err
	}
	s, prefix, err := env.RunningSession(name)
	if err != nil {
		return err
	}
	var absolute []string
	for _, word := range c.Paths {
		full, err := absolutePath(word, launch.Command(s, prefix, false).Dir)
		if err != nil {
			return err
		}
		absolute = append(absolute, full)
	}
	last := len(c.Paths) - 1
	job := transfer.Copy{Session: s, Sources: absolute[:last], Target: absolute[last], Force: c.Force}
	if strings.HasSuffix(c.Paths[last], "/") {
		job.Target += "/"
	}
	r := cpReport{Session: s.Name, Direction: either(inward, "in", "out")}
	if inward {
		r.Paths, err = job.In(env.Ctx)
		if err == nil && s.IsCopied() {
			err = launch.Collect(env.Ctx, s)
		}
	} else {
		r.Paths, err = job.Out(env.Ctx)
	}
	if err != nil {
		return launch.ExplainLostPod(s, err)
	}
	return env.Report(r)
}

// direction returns the session that the paths name, and whether the copy goes into it.
func (c *cpCmd) direction() (name string, inward bool, err error) {
	last := len(c.Paths) - 1
	name, _, inward = splitPodPath(c.Paths[last])
	if !inward {
		name, _, _ = splitPodPath(c.Paths[0])
	}
	sound := last > 0
	for _, source := range c.Paths[:last] {
		other, _, inPod := splitPodPath(source)
		sound = sound && inPod != inward && (!inPod || other == name)
	}
	if !sound {
		return "", false, notice.Usagef("s cp copies between this machine and one session's pod").
			Hinting("git omh s cp notes.txt s01:, or git omh s cp s01:/tmp/shot.png .")
	}
	return name, inward, nil
}

func splitPodPath(word string) (name, file string, inPod bool) {
	name, file, found := strings.Cut(word, ":")
	if !found || name != "" && session.CheckName(name) != nil {
		return "", word, false
	}
	return name, file, true
}

func absolutePath(word, podDir string) (string, error) {
	_, file, inPod := splitPodPath(word)
	switch {
	case !inPod:
		return filepath.Abs(file)
	case file == "~" || strings.HasPrefix(file, "~/"):
		return path.Join(paths.Home, file[1:]), nil
	case path.IsAbs(file):
		return path.Clean(file), nil
	}
	return path.Join(podDir, file), nil
}

func (r cpReport) print(p *printer) {
	for _, file := range r.Paths {
		p.line("copied to %s%s", either(r.Direction == "in", r.Session+":", ""), file)
	}
}

type openCmd struct {
	sessionArg
	With string `placeholder:"COMMAND" help:"The editor. The default is VISUAL, or else the one that git uses."`
}

func (c *openCmd) Run(env *Env) error {
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	changes, err := glance(env, s)
	if err != nil {
		return err
	}
	// Editors run git in a folder as soon as they have opened it.
	env.NotifyAll(changes.Hazards)
	if len(changes.Hazards) > 0 {
		if err := env.Confirm("Open it all the same?"); err != nil {
			return err
		}
	}
	// It starts in the checkout, since some editors obey files in the folder that they start in.
	editor := cmp.Or(c.With, os.Getenv("VISUAL"))
	if editor == "" {
		return env.Edit(s.Store.Repo.Root, s.Dir())
	}
	return env.editWith(editor, s.Store.Repo.Root, s.Dir())
}

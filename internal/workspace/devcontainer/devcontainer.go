// Package devcontainer reads a repository's devcontainer.json as the settings that it amounts to.
// They are then trusted, disclosed and overridden as any other of the repository's.
package devcontainer

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Config is what omh takes from the file.
type Config struct {
	// Settings is nil if the repository has no such file. Its notices name what is left out.
	Settings *settings.File
	// Tools stand in for its features.
	Tools []tool.Request
	// Build is set if the file names a Dockerfile.
	Build *Build
	// ComposeFiles are those that it would start.
	ComposeFiles []string
}

// A Build is a Dockerfile, with paths from the top of the repository.
type Build struct {
	File, Text, Context, Target string
	Args                        map[string]string
}

// document is the part of the file that omh can use.
type document struct {
	Image      string
	DockerFile string
	Context    string
	Build      struct {
		Dockerfile, Context, Target string
		Args                        map[string]string
	}
	DockerComposeFile       words
	ContainerEnv, RemoteEnv map[string]string
	Features                map[string]featureOptions

	OnCreateCommand, UpdateContentCommand, PostCreateCommand, PostStartCommand command
}

type reader struct {
	files  compose.OnDisk
	json   *textfile.JSON
	label  string
	config Config
	// left lists what is not done, by reason.
	left map[string][]string
}

// Read never fails: the file is another program's, so a fault in it is a notice.
func Read(files compose.OnDisk) Config {
	for _, label := range []string{".devcontainer/devcontainer.json", ".devcontainer.json"} {
		text, err := files.Read(label)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		r := &reader{files: files, label: label, left: map[string][]string{}}
		r.config.Settings = &settings.File{Layer: settings.Committed, Label: label}
		if err == nil {
			err = r.read(text)
		}
		if err != nil {
			r.notify(notice.New("devcontainer-unread", "%v; the file is ignored", err).Hinting("%s", notice.HintOf(err)))
		}
		return r.config
	}
	return Config{}
}

func (r *reader) read(text string) (err error) {
	if r.json, err = textfile.ParseJSON(text, r.label); err != nil {
		return err
	}
	var doc document
	var fields map[string]json.RawMessage
	if err := cmp.Or(r.json.Decode(&fields), r.json.Decode(&doc)); err != nil {
		return err
	}
	r.set("image", doc.Image, "base_image")
	r.readBuild(doc)
	r.readEnv("containerEnv", doc.ContainerEnv, doc.RemoteEnv)
	r.readEnv("remoteEnv", doc.RemoteEnv, nil)
	r.set("postCreateCommand",
		inOrder(doc.OnCreateCommand, doc.UpdateContentCommand, doc.PostCreateCommand), "setup")
	r.set("postStartCommand", inOrder(doc.PostStartCommand), "on_start")
	r.readFeatures(doc.Features)
	for _, file := range doc.DockerComposeFile {
		r.config.ComposeFiles = append(r.config.ComposeFiles, r.beside(file))
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		r.leave(reasonFor(field), field)
	}
	r.nameWhatIsLeft()
	return nil
}

func (r *reader) beside(name string) string { return path.Join(path.Dir(r.label), name) }

func (r *reader) set(field, text string, key ...string) {
	if text == "" {
		return
	}
	definition, _ := settings.Define(key)
	value, err := definition.Accept(key, settings.Value{Type: settings.Text, Words: []string{fillWorkspace(text)}})
	if err != nil {
		r.leave("not valid", field)
		return
	}
	origin := settings.Origin{Layer: settings.Committed, File: r.label, Line: r.json.Line(field)}
	file := r.config.Settings
	file.Assignments = append(file.Assignments, settings.Assignment{Key: key, Value: value, Origin: origin})
}

func fillWorkspace(text string) string {
	return strings.NewReplacer("${containerWorkspaceFolder}", paths.Work,
		"${containerWorkspaceFolderBasename}", path.Base(paths.Work)).Replace(text)
}

func (r *reader) readBuild(doc document) {
	name := cmp.Or(doc.Build.Dockerfile, doc.DockerFile)
	if name == "" {
		return
	}
	build := &Build{
		File: r.beside(name), Context: r.beside(cmp.Or(doc.Build.Context, doc.Context)),
		Target: doc.Build.Target, Args: doc.Build.Args,
	}
	var err error
	if build.Text, err = r.files.Read(build.File); err != nil || !filepath.IsLocal(build.Context) {
		r.leave("its files are not in the repository", "build")
		return
	}
	r.config.Build = build
}

func (r *reader) readEnv(field string, env, overriding map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		_, overridden := overriding[name]
		switch {
		case overridden:
		case strings.Contains(env[name], "${localEnv:"):
			r.leave("nothing of your environment goes to the agent", field+"."+name)
		case name == "PATH" || strings.Contains(fillWorkspace(env[name]), "${"):
			r.leave("omh can't fill it in", field+"."+name)
		default:
			r.set(field, env[name], "env", name)
		}
	}
}

// reasonFor says why omh leaves a field out. It is "" for one that it uses, or that means nothing in a pod.
func reasonFor(field string) string {
	switch field {
	case "image", "build", "dockerFile", "context", "containerEnv", "remoteEnv", "features", "onCreateCommand",
		"updateContentCommand", "postCreateCommand", "postStartCommand", "name", "$schema", "customizations",
		"settings", "extensions", "portsAttributes", "otherPortsAttributes", "shutdownAction", "waitFor", "service",
		"overrideCommand", "hostRequirements", "init", "userEnvProbe", "overrideFeatureInstallOrder":
		return ""
	case "mounts", "workspaceMount", "workspaceFolder":
		return "a pod mounts only the worktree, at " + paths.Work
	case "privileged", "capAdd", "securityOpt", "runArgs", "remoteUser", "containerUser", "updateRemoteUserUID":
		return "a pod runs as you, with no privileges"
	case "initializeCommand":
		return "it would run on your machine"
	case "dockerComposeFile", "runServices":
		return "git omh init proposes services in its place"
	case "forwardPorts", "appPort":
		return "git omh s port serves a port"
	}
	return "omh has nothing like it"
}

func (r *reader) leave(reason, what string) {
	if reason != "" {
		r.left[reason] = append(r.left[reason], what)
	}
}

func (r *reader) nameWhatIsLeft() {
	var lines []string
	for _, reason := range slices.Sorted(maps.Keys(r.left)) {
		lines = append(lines, notice.EscapeLine(notice.Some(r.left[reason], 10))+": "+reason)
	}
	if lines != nil {
		r.notify(notice.New("devcontainer-left", "some of %s is left out", r.label).Showing(strings.Join(lines, "\n")).
			Hinting("the settings tools, packages and services add what the pod lacks"))
	}
}

func (r *reader) notify(n notice.Notice) {
	r.config.Settings.Notices = append(r.config.Settings.Notices, n)
}

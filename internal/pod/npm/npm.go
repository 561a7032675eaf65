package npm

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

// fetch has npm download the package into work, and returns the archive's path.
// npm knows the user's registry and credentials, and checks the registry's checksum.
func (i Installer) fetch(ctx context.Context, p pin.Package, work string) (string, error) {
	// This makes work a project, so npm looks for no .npmrc in the folders above.
	if err := os.WriteFile(filepath.Join(work, "package.json"), []byte("{}"), 0o644); err != nil {
		return "", err
	}
	complaint, err := i.npm(ctx, work, "pack", p.String())
	if err != nil {
		return "", err
	}
	archives, _ := os.ReadDir(work)
	for _, entry := range archives {
		if complaint == "" && strings.HasSuffix(entry.Name(), ".tgz") {
			return filepath.Join(work, entry.Name()), nil
		}
	}
	return "", npmFailed(p, complaint)
}

// npm runs one of npm's commands in work, with scripts off. It returns what npm said if that failed.
func (i Installer) npm(ctx context.Context, work string, args ...string) (complaint string, err error) {
	args = append(args, "--ignore-scripts", "--cache=npm-cache", "--loglevel=error", "--no-update-notifier", "--no-color")
	run := i.npmInContainer
	if _, err := exec.LookPath("npm"); err == nil {
		run = npmOnHost
	}
	complaint, err = run(ctx, work, args)
	return complaint, cmp.Or(ctx.Err(), err)
}

// npmOnHost returns what npm said if it failed.
func npmOnHost(ctx context.Context, work string, args []string) (complaint string, err error) {
	cmd := exec.CommandContext(ctx, "npm", args...)
	cmd.Dir, cmd.WaitDelay = work, time.Second
	if bundle := image.CABundle(); bundle != "" && os.Getenv("NODE_EXTRA_CA_CERTS") == "" {
		cmd.Env = append(cmd.Environ(), "NODE_EXTRA_CA_CERTS="+bundle) // Node ignores the system's
	}
	_, err = cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return cmp.Or(string(failed.Stderr), failed.Error()), nil
	}
	return "", err
}

// npmInContainer returns what npm said if it failed.
func (i Installer) npmInContainer(ctx context.Context, work string, args []string) (complaint string, err error) {
	if i.Image == nil {
		return "", notice.Errorf("npm is not installed").Hinting("install npm")
	}
	engine, id, err := i.Image(ctx)
	if err != nil {
		return "", err
	}
	container := pod.Container{
		Name: "install", Image: id, Command: append([]string{"npm"}, args...),
		WorkDir: "/download", Mounts: []pod.Mount{{Source: work, Target: "/download", Mirror: true}},
		Env: image.ProxyEnv(), HostNetwork: true,
	}
	container.Env["HOME"] = "/tmp"
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			container.Env[strings.ToLower(name)] = value
		}
	}
	home, _ := os.UserHomeDir()
	npmrc := cmp.Or(container.Env["npm_config_userconfig"], filepath.Join(home, ".npmrc"))
	for name, source := range map[string]string{
		"npm_config_userconfig": npmrc,
		"npm_config_cafile":     cmp.Or(container.Env["npm_config_cafile"], caFileIn(npmrc)),
		"NODE_EXTRA_CA_CERTS":   cmp.Or(os.Getenv("NODE_EXTRA_CA_CERTS"), image.CABundle()),
	} {
		if _, err := os.Stat(source); err == nil && filepath.IsAbs(source) {
			container.Env[name] = "/run/host/" + name
			mount := pod.Mount{Source: source, Target: container.Env[name], ReadOnly: true}
			if source == npmrc {
				mount.Secret = "your .npmrc, since this computer has no npm,"
			}
			container.Mounts = append(container.Mounts, mount)
		}
	}
	result, err := engine.RunOnce(ctx, container)
	if err != nil || result.Exit == 0 {
		return "", err
	}
	return cmp.Or(string(result.Stderr), "it failed and printed nothing"), nil
}

// caFileIn returns the cafile setting of an .npmrc, or "".
func caFileIn(npmrc string) (path string) {
	text, _ := textfile.Read(npmrc, npmrc) // npm is the one to complain of its own file
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "cafile" {
			path = strings.Trim(value, " \t\n\"'")
		}
	}
	return path
}

// summary makes one line of what npm said.
func summary(complaint string) string {
	var lines []string
	for line := range strings.Lines(complaint) {
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "npm error"), "npm ERR!"))
		if line != "" && len(lines) < 4 && !strings.Contains(line, "complete log") {
			lines = append(lines, notice.EscapeLine(line))
		}
	}
	return strings.Join(lines, "; ")
}

func npmFailed(p pin.Package, complaint string) error {
	failure := notice.Errorf("npm can't fetch it: %s", cmp.Or(summary(complaint), "it left no archive"))
	if strings.Contains(complaint, "ETARGET") || strings.Contains(complaint, "E404") {
		return failure.Hinting("see which versions there are: npm view %s versions", p.Name)
	}
	return failure.Hinting("check the network, and the registry and proxy in ~/.npmrc; then run the command again")
}

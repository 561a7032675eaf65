package doctor

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
)

// What a check of the machine can come to, beside Failed and NotTried. A Warning stops no launch.
const (
	OK      Status = "ok"
	Warning Status = "warning"
)

// A Check is the verdict on one part of the machine.
type Check struct {
	Row
	Fix string `json:"fix,omitempty"`
}

func check(name, found string, err error) Check {
	if err != nil {
		return Check{
			Row{name, Failed, err.Error()},
			cmp.Or(notice.HintOf(err), "correct that, and run git omh doctor again"),
		}
	}
	return Check{Row: Row{name, OK, found}}
}

// Machine checks what a launch needs, and that each harness has a credential.
func (d Doctor) Machine(ctx context.Context, harnesses []*adapters.Adapter) []Check {
	engine := d.Engines.Named(d.Engine)
	checks := append([]Check{checkGit(ctx)}, d.checkPodman(ctx)...)
	site, _ := pod.SiteOf(ctx, engine, d.Home.Cache) // its fault is among the checks already
	checks = append(checks, checkBinary(cmp.Or(site.Arch, runtime.GOARCH)), d.checkDisk())
	if engine.Copies() == nil {
		checks = append(checks, checkLingering(os.DirFS("/"))...)
	}
	for _, adapter := range harnesses {
		checks = append(checks, d.checkCredential(adapter))
	}
	return checks
}

func checkGit(ctx context.Context) Check {
	version, err := gitops.At("/").Text(ctx, "version")
	var major, minor int
	_, scanErr := fmt.Sscanf(version, "git version %d.%d", &major, &minor)
	if err == nil && (scanErr != nil || major < 2 || major == 2 && minor < 39) {
		err = notice.Errorf("it is %s, and omh needs 2.39", version).Hinting("install git 2.39 or later")
	}
	return check("git", strings.TrimPrefix(version, "git version "), err)
}

func (d Doctor) checkPodman(ctx context.Context) []Check {
	title := "Podman"
	if d.Engine != pod.Local {
		title = "engine " + d.Engine
	}
	info, err := d.Engines.Named(d.Engine).Info(ctx)
	if err != nil {
		checks := []Check{check(title, "", err)}
		for _, name := range []string{"runtime", "ids", "storage driver"} {
			checks = append(checks, Check{Row: Row{name, NotTried, "it needs " + title}})
		}
		return checks
	}
	storage := check("storage driver", info.StorageDriver, nil)
	if info.StorageDriver == "vfs" {
		storage = Check{
			Row{storage.Name, Warning, "vfs copies a whole image for each container"},
			`put driver = "overlay" under [storage] in ~/.config/containers/storage.conf, after podman system reset, which deletes all that Podman holds`,
		}
	}
	return slices.Concat([]Check{check(title, info.Version, nil)}, d.checkContainer(ctx, info), []Check{storage})
}

// checkContainer runs one, since no file tells for sure whether the runtime and the user's subordinate ids work.
func (d Doctor) checkContainer(ctx context.Context, info pod.Info) []Check {
	engine := d.Engines.Named(d.Engine)
	site, err := pod.SiteOf(ctx, engine, d.Home.Cache)
	if err != nil {
		return []Check{check("volume", "", err)}
	}
	store := image.Store{Cache: site.Cache, Progress: d.Progress.Progress, Detail: d.Progress.Detail}
	var result pod.Result
	images, err := store.Ensure(ctx, engine, image.Spec{Base: d.Settings.BaseImage})
	if err == nil {
		result, err = engine.RunOnce(ctx, pod.Container{Image: images.Own.ID, Command: []string{"id", "-u"}})
	}
	if err != nil && strings.Contains(notice.HintOf(err), "uid") {
		return []Check{{Row: Row{"runtime", NotTried, "it needs ids"}}, check("ids", "", err)}
	} else if err != nil {
		return []Check{check("runtime", "", err), {Row: Row{"ids", NotTried, "it needs a container"}}}
	}
	uid := strings.TrimSpace(string(result.Stdout))
	if engine.Copies() != nil {
		if uid == "0" {
			err = notice.Errorf("a container runs as root").Hinting("connect to the engine as an ordinary user")
		}
		volume := check("volume", "omh's keeper serves it", nil)
		checks := []Check{check("runtime", info.Runtime, nil), check("ids", "a container runs as "+uid, err), volume}
		if info.EndsAtLogout {
			row := Row{"lingering", Warning, "off there, so your agents stop when your connection ends"}
			checks = append(checks, Check{row, "run loginctl enable-linger on that machine"})
		}
		return checks
	}
	if uid != strconv.Itoa(os.Getuid()) {
		err = notice.Errorf("a container runs as %q, and you are %d", uid, os.Getuid()).
			Hinting("use your own rootless Podman: see CONTAINER_HOST")
	}
	return []Check{check("runtime", info.Runtime, nil), check("ids", "a container runs as you", err)}
}

func checkBinary(arch string) Check {
	const name = "static binary"
	path, err := pod.GuestBinary(arch)
	if err != nil {
		return check(name, "", err)
	}
	file, err := elf.Open(path)
	if err != nil {
		return check(name, "", notice.Errorf("%w", err).At(path, 0).Hinting("install omh again"))
	}
	defer file.Close()
	if !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return check(name, path, nil)
	}
	// A plain go install links it to the C library, and omh's own image has a recent glibc.
	const fix = "build it with CGO_ENABLED=0, as make does"
	if libraries, _ := file.ImportedLibraries(); !slices.Contains(libraries, "libc.so.6") {
		return check(name, "", notice.Errorf("%s needs this machine's C library, which pods lack", path).Hinting(fix))
	}
	return Check{Row{name, Warning, path + " needs glibc, so a base image without it won't start"}, fix}
}

func (d Doctor) checkDisk() Check {
	const name, gigabyte = "disk", 1 << 30
	var stat unix.Statfs_t
	dir := d.Home.Cache
	err := unix.Statfs(dir, &stat)
	for ; errors.Is(err, unix.ENOENT); err = unix.Statfs(dir, &stat) {
		dir = filepath.Dir(dir)
	}
	free := float64(stat.Bavail) * float64(stat.Bsize) / gigabyte
	found := fmt.Sprintf("%.1f GB free for %s", free, d.Home.Label(d.Home.Cache))
	if err == nil && free < 2 {
		return Check{
			Row{name, Warning, found + ", and an image with a harness takes up to 2"},
			"git omh s prune, or point XDG_CACHE_HOME at a larger disk",
		}
	}
	return check(name, found, err)
}

// checkCredential only looks that there is one. Trying it would cost money.
func (d Doctor) checkCredential(adapter *adapters.Adapter) Check {
	name := "credential for " + adapter.Name
	if chosen, err := login.For(d.Home, adapter).Chosen(d.Getenv(login.AccountVariable)); chosen != nil || err != nil {
		return check(name, "the login "+cmp.Or(chosen, &login.Login{}).Account, err)
	}
	for _, provider := range adapter.Providers {
		for _, key := range provider.Keys {
			if d.Getenv(key.Env) != "" {
				return check(name, key.Env, nil)
			}
		}
	}
	return Check{Row{name, Warning, "none"}, adapter.CredentialHint()}
}

// checkLingering applies under systemd, which otherwise ends a user's pods when they log out.
func checkLingering(root fs.FS) []Check {
	const name = "lingering"
	me, err := user.Current()
	if _, noSystemd := fs.Stat(root, "run/systemd/system"); noSystemd != nil || err != nil {
		return nil
	}
	if _, err := fs.Stat(root, "var/lib/systemd/linger/"+me.Username); err != nil {
		return []Check{{Row{name, Warning, "off, so a detached agent stops when you log out"}, "loginctl enable-linger"}}
	}
	return []Check{check(name, "on", nil)}
}

package launchbench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/testrepos"
)

// First times the first launch on a machine that has only the base image, beside version 1 of omh.
// Each side runs once, since it takes most of a minute.
func First(ctx context.Context, binary string) ([]measure.Row, error) {
	released, err := firstLaunch(ctx, os.Getenv(tryout.ReleasedVariable))
	if err != nil {
		return nil, err
	}
	now, err := firstLaunch(ctx, binary)
	return []measure.Row{measure.Ratio("the first launch", "version 1", now, released, 0.5)}, err
}

func firstLaunch(ctx context.Context, binary string) (took time.Duration, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return 0, err
	}
	// An image's tag is a digest of its recipe, so the base under a new name has nothing built on it.
	name := "localhost/omh-bench:" + strings.ToLower(rand.Text())
	if output, err := exec.CommandContext(ctx, "podman", "tag", base.DefaultImage, name).CombinedOutput(); err != nil {
		return 0, errors.Join(fmt.Errorf("podman tag: %w: %s", err, output), user.Close())
	}
	before := imageTags()
	defer func() {
		made := []string{"rmi", name}
		for tag := range strings.FieldsSeq(imageTags()) {
			if !strings.Contains(before, tag) {
				made = append(made, tag)
			}
		}
		err = errors.Join(err, user.Close(), exec.Command("podman", made...).Run())
	}()

	user.Env = append(user.Env, "XDG_CACHE_HOME="+filepath.Join(user.Home, ".cache"))
	b := bench{user, binary, filepath.Join(user.Home, "repo")}
	catalogue := testrepos.Files{"adapters/stopwatch.toml": stopwatch, "settings.toml": fmt.Sprintf("base_image = %q", name)}
	err = errors.Join(catalogue.Write(filepath.Join(b.Home, ".omh")), testrepos.Init(b.repo, testrepos.Tree(200)))
	if err != nil {
		return 0, err
	}
	return b.launch(ctx, nil)
}

func imageTags() string {
	tags, _ := exec.Command("podman", "images", "--format={{.Repository}}:{{.Tag}}", "localhost/omh/omh").Output()
	return string(tags)
}

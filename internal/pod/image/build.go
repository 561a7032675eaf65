package image

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// ensure brings one image and its record into being. Either may outlive the other.
func (s Store) ensure(ctx context.Context, engine pod.Engine, r recipe) (Image, error) {
	waiting := time.AfterFunc(time.Second, func() {
		tell(s.Progress, "waiting for another omh that is building "+r.title)
	})
	unlock, err := atomicfile.Lock(ctx, s.recordPath(r)+".lock")
	waiting.Stop()
	if err != nil {
		return Image{}, err
	}
	defer unlock()

	id, err := engine.ImageID(ctx, r.tag())
	if errors.Is(err, pod.ErrNotFound) {
		id, err = s.build(ctx, engine, r)
	}
	if err != nil {
		return Image{}, err
	}
	if known, ok := s.recall(r); ok && known.ID == id {
		return known, nil
	}
	if r.custom != nil {
		image := Image{ID: id, Tag: r.tag()} // it may have no shell to look round with
		return image, atomicfile.WriteJSON(s.recordPath(r), record{recordVersion, image}, 0o644)
	}
	// The first container of an image makes Podman map its files to the user's ids.
	tell(s.Progress, "preparing "+r.title+" for your user, once")
	image, err := survey(ctx, engine, Image{ID: id, Tag: r.tag()})
	if err != nil {
		return Image{}, fmt.Errorf("list the programs of %s: %w", r.title, err)
	}
	return image, atomicfile.WriteJSON(s.recordPath(r), record{recordVersion, image}, 0o644)
}

func (s Store) build(ctx context.Context, engine pod.Engine, r recipe) (string, error) {
	if r.custom != nil {
		return s.buildCustom(ctx, engine, r)
	}
	tell(s.Progress, fmt.Sprintf("building %s, once, with %s", r.title, notice.Some(r.packages, 12)))
	files, err := hostFiles()
	if err != nil {
		return "", err
	}
	var complaints []string
	var last string
	id, err := engine.Build(ctx, pod.Build{
		Tag: r.tag(), Containerfile: base.Containerfile, Files: files,
		Args:   map[string]string{"BASE": r.from, "PACKAGES": strings.Join(r.packages, " ")},
		Labels: map[string]string{Label: r.kind},
		Progress: func(line string) {
			line = notice.EscapeLine(line)
			if complaint, ok := strings.CutPrefix(line, "E: "); ok {
				complaints = append(complaints, complaint)
			}
			if !strings.HasPrefix(line, "STEP ") {
				last = line
				tell(s.Detail, line)
			}
		},
	})
	if err == nil || !strings.Contains(err.Error(), "while running runtime") {
		return id, err
	}
	// When the recipe's command fails, Podman's error only quotes it.
	if complaints == nil {
		complaints = []string{last}
	}
	return "", notice.Errorf("can't build %s: %s", r.title, notice.Some(complaints, 3)).
		Hinting("%s", adviceOn(complaints[0]))
}

func adviceOn(complaint string) string {
	switch {
	case strings.Contains(complaint, "Failed to fetch"):
		return "check the network, and http_proxy if you need one; then run the command again"
	case strings.Contains(complaint, "free space"), strings.Contains(complaint, "No space left"):
		return "free some space; podman system df shows what Podman holds"
	}
	return "check that each name in the packages setting is a package of the base image's release"
}

// hostFiles is the context that base.Containerfile mounts.
func hostFiles() (map[string][]byte, error) {
	var proxy, bundle []byte
	for name, value := range ProxyEnv() {
		proxy = fmt.Appendf(proxy, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
	var err error
	if path := CABundle(); path != "" {
		bundle, err = os.ReadFile(path)
	}
	return map[string][]byte{pod.ProxyFile: proxy, "ca.crt": bundle}, err
}

func tell(listener func(string), line string) {
	if listener != nil {
		listener(line)
	}
}

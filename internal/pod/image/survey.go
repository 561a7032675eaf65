package image

import (
	"context"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// surveyScript prints a line "path PATH", and a line "program NAME" for each program on it.
const surveyScript = `
echo "path $PATH"
IFS=:
for dir in $PATH; do
	for file in "$dir"/*; do
		if [ -f "$file" ] && [ -x "$file" ]; then echo "program ${file##*/}"; fi
	done
done`

// survey fills in what an image holds.
func survey(ctx context.Context, engine pod.Engine, image Image) (Image, error) {
	result, err := engine.RunOnce(ctx, pod.Container{
		Name: "survey", Image: image.ID, Command: []string{"/bin/sh", "-c", surveyScript},
		Env: map[string]string{"HOME": "/tmp"},
	})
	if err != nil {
		return Image{}, err
	}
	if result.Exit != 0 {
		return Image{}, notice.Errorf("the shell of %s doesn't run: %s",
			image.Tag, notice.Escape(string(result.Stderr))).
			Hinting("check that base_image is made for this machine's processor")
	}
	for line := range strings.SplitSeq(string(result.Stdout), "\n") {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "program":
			image.Programs = append(image.Programs, rest)
		case "path":
			image.Path = rest
		}
	}
	slices.Sort(image.Programs)
	image.Programs = slices.Compact(image.Programs)
	lacking := slices.DeleteFunc(base.NeededPrograms(), image.Has)
	if len(lacking) > 0 && !image.Has("apt-get") {
		return Image{}, notice.Errorf("the base image has no apt to install with, and lacks %s", notice.Some(lacking, 5)).
			Hinting("add them to it, or set base_image to an image of Debian or Ubuntu")
	}
	return image, nil
}

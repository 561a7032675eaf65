package image

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// surveyScript prints "program NAME" and "version NAME TEXT" lines.
const surveyScript = `
IFS=:
for dir in $PATH; do
	for file in "$dir"/*; do
		[ -f "$file" ] && [ -x "$file" ] && echo "program ${file##*/}"
	done
done
echo "version go $(go version 2>/dev/null)"
for name in node npm python3 cargo; do
	echo "version $name $($name --version 2>/dev/null)"
done`

var versionNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)+`) })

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
	image.Versions = map[string]string{}
	for line := range strings.SplitSeq(string(result.Stdout), "\n") {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "program":
			image.Programs = append(image.Programs, rest)
		case "version":
			name, text, _ := strings.Cut(rest, " ")
			if number := versionNumber().FindString(text); number != "" {
				image.Versions[name] = number
			}
		}
	}
	slices.Sort(image.Programs)
	image.Programs = slices.Compact(image.Programs)
	return image, nil
}

package image

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod"
)

// markUsed dates the records of the images that a launch is about to use.
func (s Store) markUsed(spec Spec, own Image) {
	now := time.Now()
	for _, r := range []recipe{ownRecipe(spec), repoRecipe(spec, own)} {
		_ = os.Chtimes(s.recordPath(r), now, now) // a repository with no packages has no record of its own
	}
}

// A StaleImage is one that omh built and has not used for a while.
type StaleImage struct {
	Tag    string
	record string
}

// Stale returns the images that no launch has used for that long, each before the one that it is built on.
func (s Store) Stale(unusedFor time.Duration) []StaleImage {
	var stale []StaleImage
	dir := filepath.Join(s.Cache, "images")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var stored record
		path := filepath.Join(dir, entry.Name())
		content, _ := os.ReadFile(path)
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > unusedFor && json.Unmarshal(content, &stored) == nil {
			stale = append(stale, StaleImage{stored.Tag, path})
		}
	}
	// In reverse order of name, repo comes before omh, and omh before custom.
	slices.SortFunc(stale, func(a, b StaleImage) int { return strings.Compare(b.Tag, a.Tag) })
	return stale
}

// Remove removes the image and its record. One that is in use gives podman.ErrConflict.
func (i StaleImage) Remove(ctx context.Context, engine pod.Engine) error {
	if err := engine.RemoveImage(ctx, i.Tag); err != nil {
		return err
	}
	return os.Remove(i.record)
}

package curate

import (
	"context"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/sources"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/notice"
)

// CheckSource refuses a source whose name stands for another. The same one at another ref takes its place.
func (e Editor) CheckSource(source sources.Source) error {
	if other, taken := e.Settings.Sources[source.Name]; taken &&
		(other.URL != source.URL || other.Path != source.Path) {
		return notice.Errorf("this repository has another source named %s", source.Name).
			Hinting("give this one a name with --name")
	}
	return nil
}

// Declare records a source in the settings.
func (e Editor) Declare(ctx context.Context, source sources.Source) error {
	_, err := e.edit(ctx, nil, func(doc *tomledit.Document) error {
		for _, field := range [][2]string{{"url", source.URL}, {"ref", source.Ref}, {"path", source.Path}} {
			key := []string{"sources", source.Name, field[0]}
			var err error
			if field[1] == "" {
				err = doc.Unset(key)
			} else {
				err = doc.Set(key, field[1])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// Pin writes a plan's pins into the lock, and selects the entries that are new to it.
// keep picks the old pins that stay.
func (e Editor) Pin(
	ctx context.Context, plan *sources.Changes, keep func(source string) bool,
) ([]notice.Notice, error) {
	fresh, err := plan.WriteLock(ctx, RepoFile(e.Home, e.Repo, sources.LockFile), keep)
	var notices []notice.Notice
	for _, kind := range compose.Kinds() {
		if len(fresh[kind]) > 0 && err == nil {
			var change Change
			change, err = e.Extend(ctx, kind, fresh[kind])
			notices = append(notices, change.Notices...)
		}
	}
	return notices, err
}

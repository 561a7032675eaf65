package tomledit

import (
	"context"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// EditFile runs edit on the file under its lock, and replaces the file in one step.
// An edit that fails, or changes nothing, writes nothing.
func EditFile(ctx context.Context, file textfile.File, edit func(*Document) error) (changed bool, err error) {
	return file.Rewrite(ctx, func(before []byte) ([]byte, error) {
		doc, err := Parse(before, file.Name())
		if err != nil {
			return nil, err
		}
		if err := edit(doc); err != nil {
			return nil, err
		}
		return doc.Bytes(), nil
	})
}

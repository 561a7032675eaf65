package gitops

import (
	"context"
	"strings"
)

// ReadEntries returns the files that entries of a tree stand for, in their order, with one run of git.
func (g Git) ReadEntries(ctx context.Context, entries []Entry) ([]StagedFile, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	files := make([]StagedFile, len(entries))
	var ids strings.Builder
	for i, entry := range entries {
		files[i] = StagedFile{Path: entry.Path, Blob: Blob{Link: entry.Mode == linkMode}}
		ids.WriteString(entry.ID.String() + "\n")
	}
	return files, readBatch(ctx, g.Input(ids.String()), files)
}

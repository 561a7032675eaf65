package npm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/notice"
)

// unpackEmbedded unpacks the first .tar.gz inside a self-extracting program, into a folder beside it.
// The program itself would do that at its first start, once for each home, and where the agent can change it.
func unpackEmbedded(dir, program string) error {
	path := filepath.Join(dir, program)
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read the self-extracting program: %w", err)
	}
	const gzipMark = "\x1f\x8b\x08"
	for {
		at := bytes.Index(content, []byte(gzipMark))
		if at < 0 {
			return notice.Errorf("%s holds no archive", program).Hinting("remove install.embedded from the adapter")
		}
		if isArchive(bytes.NewReader(content[at:])) {
			return unpackFrom(bytes.NewReader(content[at:]), path+".d")
		}
		content = content[at+1:]
	}
}

func isArchive(content io.Reader) bool {
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return false
	}
	_, err = tar.NewReader(unzipped).Next()
	return err == nil
}

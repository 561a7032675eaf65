package review

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

const (
	manifestName = "manifest.json"
	// archiveLimit bounds what checking a stranger's archive unpacks.
	archiveLimit = 1 << 30
)

// A Manifest lists every other file of an archive.
type Manifest struct {
	Version int             `json:"version"`
	Session string          `json:"session"`
	Tree    gitops.ObjectID `json:"tree"`
	// Files holds each file's SHA-256, by name.
	Files map[string]string `json:"files"`
}

// An Archive is an exported record.
type Archive struct {
	Path string `json:"path"`
	// SHA256 is that of the whole file. Anyone can remake a manifest, so this is what to pass on by another way.
	SHA256   string   `json:"sha256"`
	Manifest Manifest `json:"manifest"`
}

// Export writes the record, its report and its patch to a gzipped tar file. Nothing of
// the agent's home goes in but the handoff block: transcripts and journals are not redacted.
func (r *Summary) Export(ctx context.Context, s *session.Session, path string) (Archive, error) {
	patch, patchErr := patchOf(ctx, s.Store.Repo.Git, r.Fork, r.Tree, 3)
	block, blockErr := Handoff(s)
	encoded, encodeErr := json.MarshalIndent(stored[*Summary]{Version, r}, "", "  ")
	if err := errors.Join(patchErr, blockErr, encodeErr); err != nil {
		return Archive{}, err
	}
	files := map[string]string{
		"record.json":   string(encoded) + "\n",
		"report.md":     r.Markdown(),
		"changes.patch": redactPatch(patch),
		"handoff.txt":   block,
	}
	manifest := Manifest{Version, r.Session, r.Tree, map[string]string{}}
	for name, content := range files {
		manifest.Files[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	}
	encoded, _ = json.MarshalIndent(manifest, "", "  ") // plain data always encodes
	files[manifestName] = string(encoded) + "\n"
	packed, err := pack(files, s.Used)
	if err != nil {
		return Archive{}, err
	}
	return Archive{path, fmt.Sprintf("%x", sha256.Sum256(packed)), manifest}, atomicfile.Write(path, packed, 0o600)
}

func pack(files map[string]string, modified time.Time) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := archive.WriteHeader(
			&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name])), ModTime: modified})
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(archive, files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

// CheckArchive reports every way in which an archive differs from its manifest. It writes nothing.
func CheckArchive(path string) (Archive, error) {
	fault := func(format string, args ...any) error {
		return notice.Errorf(format, args...).At(path, 0).Hinting("ask for a fresh copy, made with git omh s export")
	}
	if info, err := os.Stat(path); err != nil {
		return Archive{}, notice.Errorf("%w", errors.Unwrap(err)).
			At(path, 0).
			Hinting("name a file that git omh s export wrote")
	} else if !info.Mode().IsRegular() {
		return Archive{}, fault("not a regular file")
	}
	archive := Archive{Path: path}
	found, err := archive.read()
	switch listed := archive.Manifest; {
	case err != nil:
		return archive, fault("not a whole archive: %w", err)
	case listed.Version > Version:
		return archive, notice.Errorf("a newer omh wrote this, in version %d", listed.Version).
			At(path, 0).
			Hinting("upgrade git omh")
	case listed.Version < 1 || len(listed.Files) == 0:
		return archive, fault("it has no %s that lists its files", manifestName)
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(archive.Manifest.Files)) {
		if found[name] == "" {
			faults = append(faults, fault("%s is missing", name))
		} else if found[name] != archive.Manifest.Files[name] {
			faults = append(faults, fault("%s doesn't match its hash", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if _, listed := archive.Manifest.Files[name]; !listed && name != manifestName {
			faults = append(faults, fault("%s is not in the manifest", name))
		}
	}
	return archive, errors.Join(faults...)
}

// read fills in the archive's hash and manifest, and returns the hash of each member.
func (a *Archive) read() (map[string]string, error) {
	file, err := os.Open(a.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole := sha256.New()
	zipped, err := gzip.NewReader(io.TeeReader(file, whole))
	if err != nil {
		return nil, err
	}
	limited := io.LimitReader(zipped, archiveLimit)
	found, members := map[string]string{}, tar.NewReader(limited)
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, limited) // reaches gzip's own checksum, and the end of the file
			a.SHA256 = fmt.Sprintf("%x", whole.Sum(nil))
			return found, err
		} else if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeReg || found[header.Name] != "" {
			return nil, fmt.Errorf("%s is there twice, or is not a regular file", header.Name)
		}
		digest := sha256.New()
		if header.Name == manifestName {
			err = json.NewDecoder(io.LimitReader(members, 1<<20)).Decode(&a.Manifest)
		} else {
			_, err = io.Copy(digest, members)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", header.Name, err)
		}
		found[header.Name] = fmt.Sprintf("%x", digest.Sum(nil))
	}
}

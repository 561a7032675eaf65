package cli

import (
	"cmp"
	"os"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/review"
)

type exportCmd struct {
	sessionArg
	Output string `short:"o" placeholder:"FILE" xor:"mode" help:"Where to write it. The default is omh-SESSION.tar.gz."`
	Verify string `placeholder:"FILE" xor:"mode" help:"Check an archive against its hashes. This needs no repository."`
}

type exportReport struct {
	review.Archive
	Verified bool `json:"verified"`
}

func (c *exportCmd) Run(env *Env) error {
	if c.Verify != "" {
		archive, err := review.CheckArchive(c.Verify)
		if err != nil {
			return err
		}
		return env.Report(exportReport{archive, true})
	}
	s, r, err := env.record(c.Name)
	if err != nil {
		return err
	}
	path := cmp.Or(c.Output, "omh-"+s.Name+".tar.gz")
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return notice.Errorf("not a regular file").At(path, 0).Hinting("name a file with --output")
	} else if err == nil {
		if err := env.Confirm("Replace " + path + "?"); err != nil {
			return err
		}
	}
	archive, err := r.Export(env.Ctx, s, path)
	if err != nil {
		return err
	}
	return env.Report(exportReport{archive, false})
}

func (r exportReport) print(p *printer) {
	p.line("%s %s %s of %s, at the tree %.12s", r.Path, either(r.Verified, "is intact, with", "holds"),
		notice.Count(len(r.Manifest.Files), "file"), r.Manifest.Session, r.Manifest.Tree)
	p.line("sha256 %s", r.SHA256)
}

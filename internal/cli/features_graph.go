package cli

import (
	"os"
	"path/filepath"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/ui/graphpage"
	"github.com/git-omh/git-omh/internal/ui/loopback"
	"github.com/git-omh/git-omh/internal/workspace"
)

type graphCmd struct {
	Page  graphPageCmd  `cmd:"" default:"withargs" help:"Print the address of the graph's page, starting it if need be. This is the default."`
	Query graphQueryCmd `cmd:"" help:"Ask what the agent's tools answer."`
	Index graphIndexCmd `cmd:"" help:"Index the checkout now, so that the next session starts warm."`
	Serve graphServeCmd `cmd:"" hidden:""`
}

type graphPageCmd struct {
	Stop bool `help:"Stop the server, which has the review page too."`
}

type pageReport struct {
	// Address is empty once the page is stopped.
	Address string `json:"address"`
	Stopped bool   `json:"stopped"`
}

func pageState(place *workspace.Place) string { return place.Sessions.StatePath("graph-page") }

func (c *graphPageCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	if err := env.Home.Prepare(); err != nil {
		return err
	}
	var r pageReport
	if c.Stop {
		r.Stopped, err = loopback.Stop(env.Ctx, pageState(place))
	} else {
		r.Address, err = startPage(env, place)
	}
	if err != nil {
		return err
	}
	return env.Report(r)
}

func startPage(env *Env, place *workspace.Place) (address string, err error) {
	if _, err := indexOrKeep(env, place); err != nil {
		return "", err
	}
	return startSite(env, place)
}

func (r pageReport) print(p *printer) {
	if r.Address != "" {
		p.line("%s", r.Address)
	} else {
		p.line("%s", either(r.Stopped, "stopped the page", "the page was not running"))
	}
}

type graphServeCmd struct{}

func (*graphServeCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	// The server outlives the folder that it was started in.
	if err := os.Chdir("/"); err != nil {
		return err
	}
	site, err := withReview(env, place, graphpage.Handler(graphpage.Repository{
		Name: filepath.Base(place.Repo.Root), Shared: indexer.OfCheckout(place.Sessions).Shared,
		Sessions: func() (shown []graphpage.Session, err error) {
			sessions, err := place.Sessions.All()
			for _, s := range sessions {
				shown = append(shown, graphpage.Session{Name: s.Name, Overlay: indexer.OfSession(s).Overlay,
					CatchUp: func() error { return catchUp(env, place, s) }})
			}
			return shown, err
		},
	}))
	if err != nil {
		return err
	}
	return loopback.Serve(env.Ctx, pageState(place), site)
}

type graphIndexCmd struct {
	Background bool `hidden:""`
}

type indexReport struct {
	Files int `json:"files"`
}

func (c *graphIndexCmd) Run(env *Env) error {
	if c.Background {
		time.Sleep(indexer.HeadStart)
	}
	place, err := env.Place()
	if err != nil {
		return err
	}
	_, files, err := indexCheckout(env, place)
	if err != nil {
		return err
	}
	return env.Report(indexReport{files})
}

func (r indexReport) print(p *printer) {
	p.line("the index is up to date, with %s", notice.Count(r.Files, "source file"))
}

func indexCheckout(env *Env, place *workspace.Place) (x indexer.Indexer, files int, err error) {
	// A fault in some hook is no reason to refuse a question about code.
	w, err := place.Resolve(env.Ctx)
	if w == nil {
		return x, 0, err
	}
	x = indexer.Indexer{Sessions: place.Sessions, BaseImage: w.Settings.BaseImage,
		Images: image.Store{Cache: env.Home.Cache, Progress: env.Progress, Detail: env.Detail}}
	files, err = x.Update(env.Ctx)
	indexer.Record(env.Ctx, place.Sessions, w.Head.Commit, err)
	return x, files, err
}

// indexOrKeep falls back on the index as it stands, and fails only if there is none.
func indexOrKeep(env *Env, place *workspace.Place) (indexer.Indexer, error) {
	x, _, err := indexCheckout(env, place)
	switch {
	case !indexer.Indexed(place.Sessions) && err == nil:
		return x, notice.Errorf("the checkout has no source file that the graph reads").
			Hinting("it reads Go, TypeScript, JavaScript, Python, Rust, Java, C, C++, C# and Ruby, outside ignored and vendor folders")
	case !indexer.Indexed(place.Sessions) || env.Ctx.Err() != nil:
		return x, err
	case err != nil:
		env.Notify(
			notice.New("index-stale", "the index lacks the checkout's latest changes: %v", err).
				Hinting("%s", notice.HintOf(err)),
		)
	}
	return x, nil
}

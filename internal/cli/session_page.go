package cli

import (
	"net/http"
	"net/url"
	"os"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/ui/loopback"
	"github.com/git-omh/git-omh/internal/ui/reviewpage"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type reviewCmd struct{ sessionArg }

type reviewReport struct {
	Session string `json:"session"`
	Address string `json:"address"`
}

func (c *reviewCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	s, err := place.Session(env.Ctx, c.Name)
	if err != nil {
		return err
	}
	site, err := startSite(env, place)
	if err != nil {
		return err
	}
	address := site + reviewpage.Folder + "#session=" + url.QueryEscape(s.Name)
	if !env.JSON {
		openBrowser(address)
	}
	return env.Report(reviewReport{s.Name, address})
}

func (r reviewReport) print(p *printer) { p.line("%s", r.Address) }

// startSite returns the address of the server that has the graph's page and the review page.
func startSite(env *Env, place *workspace.Place) (address string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return loopback.Start(env.Ctx, pageState(place), []string{self, "graph", "serve"})
}

// withReview adds the review page to the graph's.
func withReview(env *Env, place *workspace.Place, graph http.Handler) (http.Handler, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	prices := func(notify func(notice.Notice)) map[string]settings.Price { return pricesIn(env.Home, notify) }
	site := http.NewServeMux()
	site.Handle("/", graph)
	review := reviewpage.Handler(reviewpage.Options{Sessions: place.Sessions, Omh: self, Prices: prices})
	site.Handle("/"+reviewpage.Folder, review)
	return site, nil
}

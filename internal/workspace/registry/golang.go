package registry

import (
	"context"
	"net/url"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

func (f *Finder) addGo(ctx context.Context) error {
	names := []string{"GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOSUMDB"}
	answer, err := f.remember(ctx, append([]string{"go", "env"}, names...)...)
	if err != nil {
		return err
	}
	for i, value := range strings.Split(answer+"\n\n\n", "\n")[:len(names)] {
		f.set.Env[names[i]] = value
	}

	proxies := strings.FieldsFunc(f.set.Env["GOPROXY"], func(c rune) bool { return c == ',' || c == '|' })
	for i, proxy := range proxies {
		before := len(f.set.Read)
		proxies[i] = f.add(proxy)
		// Even a public proxy is read through the gateway, since it redirects large modules to a storage host.
		if len(f.set.Read) == before && strings.HasPrefix(proxy, "http") {
			f.set.Read = append(f.set.Read, policy.Registry{URL: proxies[i]})
		}
	}
	f.set.Env["GOPROXY"] = strings.Join(proxies, ",")

	database := strings.Fields(f.set.Env["GOSUMDB"])
	if len(database) > 1 {
		f.set.Env["GOSUMDB"] = database[0] + " " + f.add(database[1])
	} else if name, _, _ := strings.Cut(f.set.Env["GOSUMDB"], "+"); name != "off" && name != "" {
		f.add("https://" + name)
	}
	for pattern := range strings.SplitSeq(f.set.Env["GOPRIVATE"], ",") {
		f.addPrivateModules(strings.TrimSpace(pattern))
	}
	return nil
}

// addPrivateModules lets the pod fetch the repositories below a GOPRIVATE pattern, and nothing else of that host.
func (f *Finder) addPrivateModules(pattern string) {
	if pattern == "" {
		return
	}
	host, below, _ := strings.Cut(pattern, "/")
	if strings.ContainsAny(host, "*?[") {
		f.set.Notices = append(f.set.Notices,
			notice.New("registry-left", "GOPRIVATE's %s names no one host, so the pod can't fetch from it", pattern).
				Hinting("add each host to GOPRIVATE by its own name"))
		return
	}
	address := url.URL{Scheme: "https", Host: host, Path: "/" + below}
	f.set.Read = append(f.set.Read, policy.Registry{URL: address.String(), Authorization: f.netrcFor(address.Hostname())})
}

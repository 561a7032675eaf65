package registry

import (
	"encoding/xml"
	"net/url"
	"os"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/paths"
)

type mavenMirror struct {
	ID       string `xml:"id"`
	URL      string `xml:"url"`
	MirrorOf string `xml:"mirrorOf"`
}

// addMaven takes the mirrors of ~/.m2/settings.xml, with their passwords. Gradle has no mirrors of its own.
func (f *Finder) addMaven(gradle bool) {
	var user struct {
		Mirrors []mavenMirror `xml:"mirrors>mirror"`
		Servers []struct {
			ID       string `xml:"id"`
			Username string `xml:"username"`
			Password string `xml:"password"`
		} `xml:"servers>server"`
	}
	_ = xml.Unmarshal([]byte(f.read(".m2/settings.xml")), &user) // a broken file is for Maven to report
	for i, mirror := range user.Mirrors {
		address, err := parseAddress(strings.TrimSpace(mirror.URL))
		if err != nil {
			user.Mirrors[i].URL = f.add(mirror.URL)
			continue
		}
		for _, server := range user.Servers {
			if server.ID == mirror.ID && server.Password != "" {
				address.User = url.UserPassword(server.Username, fillMavenVariables(server.Password))
			}
		}
		user.Mirrors[i].URL = f.add(address.String())
	}
	if user.Mirrors != nil {
		settings, _ := xml.MarshalIndent(struct { // plain data always encodes
			XMLName xml.Name      `xml:"settings"`
			Mirrors []mavenMirror `xml:"mirrors>mirror"`
		}{Mirrors: user.Mirrors}, "", "  ")
		f.set.Files[paths.Home+"/.m2/settings.xml"] = string(settings) + "\n"
	}
	f.set.Hosts = append(f.set.Hosts, "repo.maven.apache.org", "repo1.maven.org")
	if gradle {
		f.set.Hosts = append(f.set.Hosts, "plugins.gradle.org", "plugins-artifacts.gradle.org")
	}
	f.set.Env["MAVEN_OPTS"] = "-Dmaven.repo.local=" + paths.Caches + "/maven"
}

func fillMavenVariables(text string) string {
	if name, isVariable := strings.CutPrefix(text, "${env."); isVariable {
		return os.Getenv(strings.TrimSuffix(name, "}"))
	}
	return text
}

package reviewpage

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
)

const (
	generatedNames = "go.sum *.lock *-lock.json *-lock.yaml npm-shrinkwrap.json *.min.js *.min.css *.js.map *.css.map"
	generatedMark  = `^[^[:alnum:]"]{1,6}(Code generated .* DO NOT EDIT|@generated)`
)

// markGenerated goes by a file's name, by a generator's mark, and by linguist-generated,
// which has the last word. Attributes come from the user's checkout, and not from the agent.
func markGenerated(ctx context.Context, git gitops.Git, files []file, tree gitops.ObjectID) error {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	fields, err := git.Paths(paths).Fields(ctx, "check-attr", "-z", "--stdin", "linguist-generated")
	if err != nil {
		return err
	}
	attributes := map[string]string{}
	for row := range slices.Chunk(fields, 3) {
		attributes[row[0]] = row[len(row)-1]
	}

	marked := map[string]bool{}
	for some := range slices.Chunk(paths, 500) {
		args := []string{"grep", "-z", "-l", "-I", "-E", "--no-color", "-e", generatedMark, tree.String(), "--"}
		// git fails if nothing matches. After any other failure the files are merely not folded.
		found, _ := git.Env("GIT_LITERAL_PATHSPECS=1").Fields(ctx, append(args, some...)...)
		for _, name := range found {
			marked[strings.TrimPrefix(name, tree.String()+":")] = true
		}
	}

	for i, f := range files {
		switch attributes[f.Path] {
		case "set", "true":
			files[i].Generated = true
		case "unspecified":
			files[i].Generated = marked[f.Path] || hasGeneratedName(f.Path)
		}
	}
	return nil
}

func hasGeneratedName(file string) bool {
	return slices.ContainsFunc(strings.Fields(generatedNames), func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(file))
		return matched
	})
}

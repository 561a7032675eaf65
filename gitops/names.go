package gitops

import "strings"

// An ObjectID is the whole hash of a commit, a tree, a blob or a tag. The empty one names nothing.
type ObjectID string

func (id ObjectID) String() string { return string(id) }

// Short is enough of the id to tell it from others, for people.
func (id ObjectID) Short() string { return string(id[:min(len(id), 12)]) }

// Range selects the commits that to has and from lacks, as git's commands read it.
func Range(from, to ObjectID) string { return string(from + ".." + to) }

// IsObjectID reports whether text is a whole SHA-1 or SHA-256 name.
func IsObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// A RefName is the full name of a ref, such as refs/heads/main.
type RefName string

func (r RefName) String() string { return string(r) }

// BranchRef returns the ref of a local branch.
func BranchRef(branch string) RefName { return RefName("refs/heads/" + branch) }

// Refs holds the object that each ref points at.
type Refs map[RefName]ObjectID

func oneEachLine(ids []ObjectID) string {
	var lines strings.Builder
	for _, id := range ids {
		lines.WriteString(id.String() + "\n")
	}
	return lines.String()
}

// Package mirror keeps a folder on the host and its copy on another machine in step.
//
// Both sides remember the listing that they last agreed on. What differs from it on one side is that
// side's change, and is carried to the other, which replaces a file only if it is still as agreed.
// So the link can be cut at any moment, and the next exchange finishes the job.
//
// An agent writes to both folders, so no link in them is ever followed.
package mirror

// A Tree is a file or folder of the host's, and how it is mirrored.
type Tree struct {
	// Path is absolute. It also names the copy.
	Path string
	// OneWay says that the host's files replace the copy's, which are never looked at.
	OneWay bool
	// Additive says that what the host deletes stays in the copy.
	Additive bool
	// Omit lists the names at the top that neither side sees.
	Omit []string
	// Leave lists the paths that stay in the copy, apart from what the host has of them.
	Leave []string
	// Defer lists the files whose changes stay in the copy until a pull that doesn't list them.
	Defer []string
	// GitDir, if set, is the tree of the git directory whose ignored files stay in the copy, unless the host has them.
	GitDir string
	// SkipIgnored keeps from the copy what git ignores on the host.
	SkipIgnored bool
	// Conflicts is the folder that gets the host's version of a file that both sides changed. The copy's takes its place.
	// With no such folder, the host's version is dropped.
	Conflicts string
}

// A Report is what an exchange could not simply carry over, by paths on the host.
type Report struct {
	// Conflicts were changed on both sides.
	Conflicts []Conflict
	// Gone are the trees whose copies have been deleted. The next push sends them whole.
	Gone []string
	// Stuck stay as they are on each side.
	Stuck []Stuck
}

// A Conflict is a file that now has the copy's version, and where the host's is kept, if it is.
type Conflict struct{ Path, Kept string }

// A Stuck path could not be carried over.
type Stuck struct{ Path, Reason string }

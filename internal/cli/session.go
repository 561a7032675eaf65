package cli

type sessionCmd struct {
	Ls     lsCmd     `cmd:"" group:"Review" help:"List sessions, those who need you first."`
	Diff   diffCmd   `cmd:"" group:"Review" rest:"" help:"Show committed, uncommitted and new files against the base. Paths go after --."`
	Review reviewCmd `cmd:"" group:"Review" help:"Open a page to read the diff, send the agent comments, verify and merge."`
	Log    logCmd    `cmd:"" group:"Review" help:"Show the session's commits."`
	Path   pathCmd   `cmd:"" group:"Review" help:"Print the path of the session's worktree."`
	Open   openCmd   `cmd:"" group:"Review" help:"Open the session's worktree in your editor."`

	Commit commitCmd      `cmd:"" group:"Land" help:"Commit the session's uncommitted work, as you."`
	Merge  mergeCmd       `cmd:"" group:"Land" help:"Land the session on its base branch, uncommitted work included."`
	Push   pushCmd        `cmd:"" group:"Land" help:"Push the session's branch, with your credentials."`
	PR     prCmd          `cmd:"" name:"pr" group:"Land" help:"Push, and open or update the pull request. Or give the agent its feedback."`
	Sync   sessionSyncCmd `cmd:"" group:"Land" help:"Bring in the base's new commits, leaving conflicts for the agent."`

	Attach  attachCmd  `cmd:"" group:"Enter" help:"Rejoin the running agent. Ctrl-] detaches, and Ctrl-Z suspends."`
	Send    sendCmd    `cmd:"" group:"Enter" help:"Give the agent its next message: now, after its turn, or by resuming it."`
	Wait    waitCmd    `cmd:"" group:"Enter" help:"Block until a session needs you, and say why."`
	Shell   shellCmd   `cmd:"" group:"Enter" help:"Open a shell in the pod."`
	Exec    execCmd    `cmd:"" group:"Enter" rest:"" help:"Run the command after -- in the pod."`
	Install installCmd `cmd:"" group:"Enter" help:"Add tools to a session, with no restart."`
	Port    portCmd    `cmd:"" group:"Enter" help:"Serve the pod's ports on your loopback, or list them."`
	Cp      cpCmd      `cmd:"" group:"Enter" help:"Copy files and folders into the pod, or out of it."`
	Keep    keepCmd    `cmd:"" group:"Enter" help:"Keep a model, theme or other preference that was changed in the session."`

	Turns turnsCmd `cmd:"" group:"Step" help:"List the checkpoints, one for each turn that changed a file."`
	Undo  undoCmd  `cmd:"" group:"Step" help:"Put the files back as they were before the last turn."`
	Redo  redoCmd  `cmd:"" group:"Step" help:"Bring an undone turn back."`
	Fork  forkCmd  `cmd:"" group:"Step" help:"Copy a session, with its commits, files and conversations, to try another way."`

	recordVerbs

	Down    downCmd    `cmd:"" group:"Clean up" help:"Stop the session's pod. Its files stay."`
	Rm      rmCmd      `cmd:"" group:"Clean up" help:"Remove a session whose work has been merged."`
	Restore restoreCmd `cmd:"" group:"Clean up" help:"Bring back a removed session."`
	Prune   pruneCmd   `cmd:"" group:"Clean up" help:"Remove merged sessions, and unused pods, images and caches."`
}

// sessionArg is the argument that most verbs take.
type sessionArg struct {
	Name string `arg:"" optional:"" predict:"session" help:"The session. The default is the one you are in, or else the latest."`
}

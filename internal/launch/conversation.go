package launch

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
)

// An opening is how an agent begins: in a new conversation or an earlier one, and with a first message or none.
type opening struct {
	args    []string
	resumes bool
	typed   wire.Opening
	// folder is where the agent starts, below the top of the worktree.
	folder string
	// held is the folder of the harness's latest conversation, whether or not that is resumed.
	held string
}

// opening decides how the agent of request begins in s, which is nil for a session yet to be made.
// A user who passes arguments is in charge of the harness, so only a launch with none resumes.
func (l *Launcher) opening(s *session.Session, request Request) (opening, error) {
	o := opening{args: request.Args, folder: l.Prefix}
	latest, found := l.latestConversation(s)
	if found {
		o.held = s.Folders[l.Adapter.Name].Of(latest.Modified)
	}
	if found && request.Interactive && !request.Fresh && len(request.Args) == 0 {
		// Harnesses look for a conversation under the folder that it was held in.
		o.args, o.folder, o.resumes = l.Adapter.Conversation.ResumeArgs(latest.Name), o.held, true
	}
	if request.Prompt == "" {
		return o, nil
	}
	if o.resumes && l.Adapter.Conversation.Resumed != "" {
		o.typed = wire.Opening{Text: request.Prompt, After: l.Adapter.Conversation.Resumed}
		return o, nil
	}
	key, prompt := "conversation.prompt", l.Adapter.Conversation.PromptArgs(request.Prompt)
	if !request.Interactive {
		key, prompt = "launch.headless", l.Adapter.HeadlessArgs(request.Prompt)
	}
	if prompt == nil {
		return o, notice.Usagef("%s can't be started with a prompt", l.Adapter.Title).
			Hinting("leave the prompt out, or give its adapter a %s", key)
	}
	o.args = slices.Concat(o.args, prompt)
	return o, nil
}

// latestConversation finds the file of the conversation that the harness had last in s.
func (l *Launcher) latestConversation(s *session.Session) (agentdir.Entry, bool) {
	const searched = 4 << 20
	kept := l.Adapter.Conversation
	if s == nil || kept.Resume == nil {
		return agentdir.Entry{}, false
	}
	for _, file := range s.AgentHome().Newest(strings.TrimPrefix(kept.Files, "~/")) {
		start, err := s.AgentHome().Read(file.Name, searched)
		if err == nil && bytes.Contains(start, []byte(kept.Holds)) {
			return file, true
		}
	}
	return agentdir.Entry{}, false
}

// recordOpening notes where the agent starts, for the launch that resumes it, and makes a first prompt the task.
func (l *Launcher) recordOpening(ctx context.Context, s *session.Session, o opening, request Request) error {
	setsTask := request.Prompt != "" && !o.resumes
	if !setsTask && o.folder == "" && s.Folders == nil {
		return nil
	}
	return s.Update(ctx, func(r *session.Record) {
		if setsTask {
			r.Launch.Task = cmp.Or(request.Task, request.Prompt)
		}
		if r.Folders == nil {
			r.Folders = map[string]session.Folders{}
		}
		r.Folders[l.Adapter.Name] = session.Folders{Earlier: o.held, Latest: o.folder, Since: time.Now()}
	})
}

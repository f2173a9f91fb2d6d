package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"

	"pimux/panes"
	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/sessions/reserve"
	"pimux/sessions/store"
	"pimux/teams/graph"
)

// recentSessions is how many of its ended sessions come back to the sidebar with a lead.
const recentSessions = 5

// A lead is a Pi that a person talks to: the one in the lead's pane, or a guest.
type lead struct {
	agent
	server *Server
	name   string
	args   []string
	// owner and file name its Pi session, from before the bridge has joined if pimux chose it.
	owner, file string
	exit        string
	// spoken counts what the person has said to it, and heard is that count when it last took a prompt in.
	spoken, heard int
	// carried holds the messages that tool results of this turn deliver.
	carried map[string]bool
	// hushed holds the messages that were queued when the person pressed Esc. They start no run.
	hushed    map[string]bool
	fleetKeys bool     // as last ordered
	shown     []string // the widget, as last ordered
	// has holds the messages in its conversation whose receipts are not recorded yet.
	has map[string]bool
	// told holds the decisions for the person that a wait has already returned for.
	told map[string]bool
	// reports counts its reports, and awaited says that somebody waits for the next.
	reports int
	awaited bool
	// sent counts its messages since the person last spoke.
	sent int
	// paused says that the person has been told of its pause, and cutShort that the pause has ended a run of its.
	paused, cutShort bool
	// shell is what Pis in its shell have used during this conversation.
	shell sessions.Usage
	// inProject is false after /resume of another folder's session, whose trust is not this project's.
	inProject bool
}

// live reports whether there is a lead whose session is known.
func (l *lead) live() bool { return l != nil && l.alive && !l.ending && l.owner != "" }

// leads returns the lead, if it is live, and the guests.
func (s *Server) leads() []*lead {
	return slices.DeleteFunc(append([]*lead{s.lead}, s.guests...), func(l *lead) bool { return !l.live() })
}

// leadOf returns the Pi that has an owner's session open, or nil.
func (s *Server) leadOf(owner string) *lead {
	for _, l := range s.leads() {
		if l.owner == owner {
			return l
		}
	}
	return nil
}

// leadFor returns the Pi from which a session's members take their model and their trust.
func (s *Server) leadFor(owner string) *lead { return cmp.Or(s.leadOf(owner), s.lead) }

// bequest is the arguments that members get from the lead. The answer to Pi's trust question is
// among them only if the user gave one: a project may gain something to trust after the lead started.
func (l *lead) bequest() []string {
	if l == nil {
		return nil
	}
	args := pi.Inherited(l.args, l.server.project.Root)
	switch {
	case l.join.Session == "":
	case !l.inProject:
	case !l.join.Trusted:
		args = append(args, "--no-approve")
	case l.join.Asked:
		args = append(args, "--approve")
	}
	return args
}

func (s *Server) startLead(ctx context.Context, from caller, args api.LeadArgs) (pane api.Pane, err error) {
	if err := pi.CheckArgs(args.Args); err != nil {
		return pane, api.BadInput(err)
	}
	with, err := s.prepare(ctx, from)
	if err != nil {
		return pane, err
	}
	err = s.do(func() (err error) {
		switch l := s.lead; {
		case l != nil && l.alive && len(args.Args) > 0:
			return errors.New("the lead is already running, so it cannot take Pi arguments: run `pimux` alone, or quit the lead first")
		case l != nil && l.alive:
		case pi.ChoosesSession(args.Args):
			err = s.launchLead(with, "", "", args.Args)
		case l != nil && l.owner != "" && (s.attached() || s.unfinished(l.owner)):
			err = s.launchLead(with, l.file, l.owner, append(pi.Lasting(l.args, s.project.Root), args.Args...))
		default:
			file, owner := s.lastLead()
			err = s.launchLead(with, file, owner, args.Args)
		}
		if err == nil {
			pane = s.lead.view()
		}
		return err
	})
	return pane, err
}

func unfinished(v sessions.View) bool {
	return v.Closed == "" && (v.Status == graph.Running || v.Interrupted() || v.Unread > 0)
}

func (s *Server) unfinished(owner string) bool {
	return slices.ContainsFunc(s.views(sessions.Brief), func(v sessions.View) bool { return v.Owner == owner && unfinished(v) })
}

// lastLead returns the Pi session that last worked with a team, if it has unfinished ones.
func (s *Server) lastLead() (file, owner string) {
	views := slices.DeleteFunc(s.allViews(), func(v sessions.View) bool { return v.OwnerFile == "" })
	slices.SortStableFunc(views, func(a, b sessions.View) int { return b.Updated.Compare(a.Updated) })
	if len(views) == 0 {
		return "", ""
	}
	last := views[0]
	if s.leadOf(last.Owner) == nil && slices.ContainsFunc(views, func(v sessions.View) bool { return v.Owner == last.Owner && unfinished(v) }) {
		return last.OwnerFile, last.Owner
	}
	return "", ""
}

// allViews lists every session, as store.Head does.
func (s *Server) allViews() []sessions.View {
	heads, err := s.store.Heads(s.views(sessions.Brief))
	if err != nil {
		slog.Error("list sessions", "error", err)
	}
	views := make([]sessions.View, len(heads))
	for i, head := range heads {
		views[i] = head.View
	}
	return views
}

func (s *Server) launchLead(with launch, file, owner string, args []string) error {
	file = store.Conversation(file)
	if _, err := os.Stat(file); err != nil {
		file = "" // Pi writes a session only once it has a message
	}
	l := &lead{server: s, name: sessions.Lead, args: args, owner: owner, file: file}
	l.id, l.role = api.LeadPane, l
	if err := s.spawn(&l.agent, with.pi.Lead(file, owner, args), with.env, s.project.Root, s.project.Mark(api.LeadPane)); err != nil {
		return err
	}
	s.lead = l
	return nil
}

func (l *lead) joined() (api.Setup, error) {
	s := l.server
	previous := l.owner
	l.report.Activity = "starting" // until it reports, by when it has its tools
	l.owner, l.file, l.has, l.told = l.join.Session, l.join.File, map[string]bool{}, map[string]bool{}
	if previous != l.owner {
		l.shell = sessions.Usage{}
		l.cutShort = false
	}
	l.inProject = l.join.Dir == s.project.Root
	for _, sess := range slices.Clone(s.sessions) {
		if previous != l.owner && sess.Owner == previous && !sess.Running() && sess.quiet() && sess.journal != nil && !sess.StaysInView() {
			s.release(sess)
		}
	}
	recent := 0
	for _, v := range s.allViews() {
		if v.Owner != l.owner || v.Closed != "" || v.Untrusted {
			continue
		}
		if recent++; recent <= recentSessions || unfinished(v) {
			if _, err := s.load(v.ID); err != nil {
				slog.Error("load", "error", err)
			}
		}
	}
	for _, sess := range l.owned() {
		if sess.Closed != sessions.Archived && sess.OwnerFile != l.file {
			sess.Adopt(l.owner, l.file)
			_ = s.commit(sess) // the session shows the problem
		}
	}
	return GuestSetup()
}

func (l *lead) label() string { return l.name }

func (l *lead) place() reserve.Place {
	return reserve.Place{Dir: l.join.Dir, Root: l.server.project.Root, Home: getenv(l.env, "HOME")}
}

// note leaves out the edits of a lead that works alone, which concern no other agent.
func (l *lead) note(kind sessions.EventKind, text string) {
	if s := l.server; len(s.guests) > 0 || kind == sessions.EventReserve || slices.ContainsFunc(s.sessions, (*session).Running) {
		s.noteOutside(kind, l.name, text)
	}
}

func (l *lead) exited(exit panes.Exit) {
	l.exit = describeExit(exit)
	l.server.releaseAll(&l.agent)
}

func (l *lead) view() api.Pane {
	p := api.Pane{
		Presence: l.server.presence(&l.agent), Name: l.name, Exit: l.exit, Owner: l.owner, Model: l.report.Model,
		Usage: l.report.Usage.Plus(l.shell), Transcript: l.file,
	}
	if l.alive {
		p.Dialog, p.SignedOut = cmp.Or(l.report.Dialog, l.pause()), l.report.SignedOut
	}
	return p
}

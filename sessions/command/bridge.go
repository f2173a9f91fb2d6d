package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"

	"pimux/sessions"
	"pimux/sessions/agent"
	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/store"
	"pimux/sessions/worktree"
)

// recentSessions is how many of its ended sessions come back to the sidebar with a lead.
const recentSessions = 5

// bridge turns the calls of a Pi's bridge into events for its agent, and the answers into orders.
type bridge struct {
	loop     *server.Loop
	sessions *server.Registry
	routes   *server.Routes
	settings func() server.Settings
	guard    *guard
}

func (h *bridge) route(r *server.Routes) {
	r.Transact(api.BridgeBlocked, blocked)
	r.Handle(api.BridgeJoin, h.join)
	r.Handle(api.BridgeSync, h.sync)
	r.Handle(api.BridgeInput, h.input)
	r.Handle(api.BridgeTool, h.callTool)
	r.Handle(api.BridgeAbort, abortTool)
	r.Plain(api.ToolHelp, toolHelp)
	r.Transact(api.BridgeChild, child)
	r.Transact(api.BridgeFleet, showFleet)
	h.guard.route(r)
}

func blocked(tx *server.Tx, _ server.Caller, args api.Blocked) (api.None, error) {
	a, err := tx.Launched(args.Token)
	if err == nil {
		tx.Step(a, agent.Blocked{Dialog: args.Dialog})
	}
	return api.None{}, err
}

func showFleet(tx *server.Tx, _ server.Caller, _ api.None) (api.None, error) {
	tx.Cue(api.CueFleet, "")
	return api.None{}, nil
}

func (h *bridge) join(_ context.Context, from server.Caller, join agent.Join) (api.Setup, error) {
	var lead *agent.Lead
	setup, err := h.loop.Get(func(tx *server.Tx) (api.Setup, error) {
		a, err := tx.Link(from, join)
		if err != nil {
			return api.Setup{}, err
		}
		lead = a.Lead()
		if lead != nil && lead.Owner != join.Session {
			releaseEnded(tx, lead.Owner)
		}
		tx.Step(a, agent.Joined{Join: join})
		findBranch(tx, a)
		if lead == nil {
			return memberSetup(tx, a.Member())
		}
		setup, err := GuestSetup()
		setup.Warning = reclaim(tx, a, join.Held)
		return setup, err
	})
	if err == nil && lead != nil {
		h.bringBack(lead, join)
	}
	return setup, err
}

// releaseEnded takes the ended sessions of a conversation that the lead has left out of the fleet.
func releaseEnded(tx *server.Tx, owner string) {
	for _, sess := range tx.Sessions() {
		if sess.Owner == owner && !sess.Unsaved && !sess.StaysInView() {
			tx.Release(sess)
		}
	}
}

// bringBack gives a lead the sessions of the conversation that it has opened.
func (h *bridge) bringBack(l *agent.Lead, join agent.Join) {
	recent := 0
	for _, v := range h.sessions.Heads() {
		if v.Owner != join.Session || v.Closed != "" || v.Untrusted {
			continue
		}
		recent++
		if recent <= recentSessions || unfinished(v) {
			h.sessions.Load(v.ID)
		}
	}
	h.loop.Post(func(tx *server.Tx) {
		for _, sess := range tx.Owned(l) {
			if sess.Closed != sessions.Archived && sess.OwnerFile != l.File {
				sess.Adopt(l.Owner, l.File)
			}
		}
	})
}

func memberSetup(tx *server.Tx, m *agent.Member) (api.Setup, error) {
	if m == nil || m.Join.Unread != "" {
		return api.Setup{}, errors.New("this Pi has not read its settings")
	}
	tools, err := api.Tools(tx.MemberCommands(m))
	return api.Setup{
		Tools: tools, DefaultTools: m.Def.Tools == nil, Skills: m.Def.Skills, Replace: m.Def.ReplacePrompt,
		Pinned: fmt.Sprintf("This pane is %s of a pimux team, and its task needs this conversation. Use the lead for other sessions.", m.Name),
	}, err
}

// GuestSetup is what a lead is offered, and what a plain Pi offers before it has reached a server.
func GuestSetup() (api.Setup, error) {
	tools, err := api.Tools(api.LeadCommands())
	return api.Setup{Tools: tools, Commands: slashCommands()}, err
}

// findBranch asks git which branch an agent is on.
func findBranch(tx *server.Tx, a *agent.Agent) {
	dir := a.Join.Dir
	tx.Go(func(ctx context.Context) func(*server.Tx) {
		branch := worktree.CurrentBranch(ctx, dir)
		return func(tx *server.Tx) { tx.Step(a, agent.OnBranch{Name: branch}) }
	})
}

func (h *bridge) sync(_ context.Context, from server.Caller, report agent.Report) (api.Orders, error) {
	if report.At != "" {
		from.Conn.Reply.End()
	}
	event := agent.Reported{Report: report, Saved: h.syncTranscript(from, report)}
	var lead bool
	var prompt *memberPrompt
	orders, err := h.loop.Get(func(tx *server.Tx) (api.Orders, error) {
		a, err := tx.Linked(from)
		if err != nil {
			return api.Orders{}, err
		}
		h.guard.reported(tx, a, report)
		m := a.Member()
		if m != nil && m.EndsTaskRun(report) && !report.Ending.Aborted && report.Ending.Error == "" && !report.Ending.Truncated {
			event.Objection = readPlan(tx, m, m.Session.WholeText(m.Name, report.Ending.Text))
		}
		answer := tx.Step(a, event)
		orders := api.Orders{Messages: deliveries(answer.Messages), Abort: answer.Abort, Warm: a.MaySpend()}
		lead = m == nil
		if lead {
			addLeadOrders(tx, a.Lead(), report.At, &orders)
		} else if len(orders.Messages) > 0 || report.At == agent.AtReady || report.At == agent.AtCompacted {
			prompt = promptOf(tx, m)
		}
		return orders, nil
	})
	if lead {
		return orders, nil // a session that cannot record a receipt shows that itself
	}
	if err == nil && prompt != nil {
		prompt.complete(h.loop, report, &orders)
	}
	return orders, err
}

// syncTranscript reports whether the transcript is on disk. Pi does not sync it, and a receipt must not outlast the message.
func (h *bridge) syncTranscript(from server.Caller, report agent.Report) (saved bool) {
	file, _ := h.loop.Get(func(tx *server.Tx) (string, error) { // the report itself gets any error
		a, err := tx.Linked(from)
		if err != nil || len(report.Received) == 0 && !a.AwaitsTranscript() {
			return "", err
		}
		return a.Join.File, nil
	})
	if file == "" {
		return true
	}
	err := store.Sync(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("sync transcript", "error", err)
	}
	return !errors.Is(err, fs.ErrNotExist)
}

func addLeadOrders(tx *server.Tx, l *agent.Lead, at agent.Moment, orders *api.Orders) {
	orders.FleetKeys, orders.Widget = l.FleetKeys, l.Widget
	if l.Guest() {
		orders.Held = claimsOf(tx, l.Agent)
	}
	if at == agent.AtCompacted || at == agent.AtReady {
		orders.Briefing, orders.Prompt = briefing(tx.Owned(l)), leadPrompt(tx.Settings().Delegation)
	}
}

func deliveries(messages []sessions.Message) []api.Delivery {
	all := make([]api.Delivery, len(messages))
	for i, m := range messages {
		all[i] = api.Delivery{ID: m.ID, Kind: m.Kind, From: m.From, Text: m.Wording(), Wake: !m.Quiet}
	}
	return all
}

// input decides about text that a person submits in a Pi's own prompt.
func (h *bridge) input(ctx context.Context, from server.Caller, in api.Input) (api.InputVerdict, error) {
	a, err := h.loop.Get(func(tx *server.Tx) (*agent.Agent, error) { return tx.Linked(from) })
	if err != nil {
		return api.InputVerdict{}, nil //nolint:nilerr // a Pi that pimux has let go of keeps its input
	}
	if c, ok := findSlash(in.Text); ok && a.Lead() != nil {
		notice, err := h.runSlash(ctx, from, a.Lead(), c, strings.TrimSpace(in.Text))
		return api.InputVerdict{Handled: true, Notice: notice}, err
	}
	settings := h.settings() // the person may have changed a limit before this word
	return h.loop.Get(func(tx *server.Tx) (api.InputVerdict, error) {
		tx.Configure(settings)
		if m := a.Member(); m != nil {
			// Words that end a pause become a steer, since pimux then starts the run.
			hadTask := m.HasTask()
			tx.World().Accounts.Attend(m.Session.Account)
			if !hadTask {
				return steerByTyping(tx, m, in.Text)
			}
		}
		ahead := deliveries(tx.Step(a, agent.Submitted{FollowUp: in.FollowUp}).Messages)
		for i := range ahead {
			ahead[i].Wake = false // the person's prompt starts the run
		}
		return api.InputVerdict{Messages: ahead}, nil
	})
}

// steerByTyping takes what is typed outside a task as a steer, so that it gets around no dependency
// and any work shows as a task.
func steerByTyping(tx *server.Tx, m *agent.Member, text string) (api.InputVerdict, error) {
	sess := m.Session
	if sess.Closed == sessions.Archived {
		return api.InputVerdict{}, fmt.Errorf("session %s is archived, so it can only be read", sess.ID)
	}
	sess.Advance(tx.World())
	_, note, err := sess.Steer(sessions.Steering{From: sessions.Person, To: m.Name, Text: text, Reusable: sess.Reusable()}, tx.Now)
	return api.InputVerdict{Handled: true, Notice: note}, err
}

// childsParent finds the agent from whose shell a Pi was started, or for whom pimux ran the command that started it.
func childsParent(tx *server.Tx, parent string) *agent.Agent {
	for _, a := range tx.Agents() {
		if a.Member() != nil && a.ID == parent {
			return a
		}
	}
	return agentOfProcess(tx, parent)
}

// child counts what a Pi in an agent's shell has spent, and says whether it may ask its model again.
func child(tx *server.Tx, from server.Caller, args api.ChildReport) (api.Verdict, error) {
	accounts := tx.World().Accounts
	a := childsParent(tx, args.Parent)
	switch {
	case a == nil:
		accounts.Charge(args.Parent, args.Charges)
		if api.Getenv(from.Env, api.EnvMark) != "" {
			return api.Verdict{Block: "the agent that started it has ended"}, nil
		}
		return api.Verdict{Block: accounts.Pause(args.Parent)}, nil // its parent is a plain Pi that has left
	case a.Lead() != nil:
		l := a.Lead()
		l.Shell = l.Shell.Plus(sessions.Charges(args.Charges).Total())
		accounts.Charge(l.Account(), args.Charges)
		return api.Verdict{Block: accounts.Pause(l.Account())}, nil
	}
	sess := a.Session()
	for _, c := range args.Charges {
		sess.MeasureShell(a.Name, c.Usage)
	}
	sess.Advance(tx.World())
	return api.Verdict{Block: sess.WhyNotSpend(a.Name, tx.Now)}, nil
}

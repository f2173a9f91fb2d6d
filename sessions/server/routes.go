package server

import (
	"pimux/sessions/api"
	"pimux/sessions/command"
)

// routes gives each row of the command table its handler.
func (s *Server) routes() map[string]handler {
	routes := map[string]handler{}
	history := &command.History{Store: s.store, Live: s.liveViews}
	transcripts := &command.Transcripts{}
	for _, h := range []handler{
		blocking(api.Run, s.run),
		blocking(api.Start, s.start),
		blocking(api.Plan, s.preview),
		blocking(api.Parallel, s.parallel),
		blocking(api.Orchestrate, s.orchestrate),
		blocking(api.Work, s.work),
		blocking(api.Goal, s.loopOnGoal),
		blocking(api.Continue, s.extend),
		blocking(api.Status, s.status),
		blocking(api.Result, s.result),
		blocking(api.Steer, s.steer),
		blocking(api.Cancel, s.cancel),
		blocking(api.Resume, s.resume),
		blocking(api.Retry, s.retry),
		blocking(api.Close, s.closeSession),
		blocking(api.Diff, s.diff),
		blocking(api.Merge, s.merge),
		blocking(api.Worktrees, s.listWorktrees),
		blocking(api.Open, s.open),
		onLoop(s, api.Adopt, s.adopt),

		onFiles(s, api.List),
		onFiles(s, api.Get),
		onFiles(s, api.Validate),
		onFiles(s, api.Recommend),
		onFiles(s, api.Charter),
		onFiles(s, api.CharterSet),
		onFiles(s, api.CharterAdd),
		onFiles(s, api.Note),
		onFiles(s, api.NoteAdd),

		blocking(api.Approve, s.approveWork),
		blocking(api.Reject, s.reject),
		blocking(api.Raise, s.raise),
		blocking(api.TaskAdd, s.addTask),
		blocking(api.TaskEdit, s.editTask),
		blocking(api.TaskSplit, s.splitTask),
		blocking(api.TaskBlock, s.blockTask),
		blocking(api.TaskReset, s.resetTask),
		blocking(api.Exhausted, s.exhausted),

		onLoop(s, api.Message, s.message),
		onLoop(s, api.Ask, s.ask),
		blocking(api.Respond, s.respond),
		onLoop(s, api.Reserve, s.reserve),
		blocking(api.Feed, s.feed),
		onLoop(s, api.Presence, s.roll),

		blocking(api.ScheduleAdd, s.addSchedule),
		onLoop(s, api.ScheduleList, s.listSchedules),
		s.onSchedule(api.SchedulePause, pauseSchedule),
		s.onSchedule(api.ScheduleResume, resumeSchedule),
		s.onSchedule(api.ScheduleRemove, removeSchedule),

		onView(s, api.Summary),
		onView(s, api.Artifacts),
		onView(s, api.Graph),
		onView(s, api.Explain),
		blocking(api.Health, s.health),
		blocking(api.Prune, s.prune),

		plain(api.SessionsList, history.List),
		plain(api.SessionsResolve, history.Resolve),
		plain(api.SessionsSearch, history.Search),
		plain(api.SessionsStats, history.Stats),
		plain(api.TranscriptFollow, transcripts.Follow),
		plain(api.TranscriptUnfollow, transcripts.Unfollow),
		plain(api.TranscriptRead, command.ReadTranscript),
		plain(api.TranscriptFind, command.FindInTranscript),

		blocking(api.StartLead, s.startLead),
		blocking(api.Watch, s.watch),
		onLoop(s, api.Seen, s.seen),
		blocking(api.Revive, s.revive),
		onLoop(s, api.PaneNew, s.newPane),
		onLoop(s, api.PaneStop, s.stopPane),
		onLoop(s, api.ServerStatus, s.info),
		onLoop(s, api.ServerStop, s.stop),

		onLoop(s, api.Finish, s.finish),
		onLoop(s, api.PlanTasks, s.planTasks),
		onLoop(s, api.Revise, s.revise),
		blocking(api.Memory, s.memory),

		onScript(s, api.ScriptLoad, (*runner).load),
		onScript(s, api.ScriptNote, (*runner).log),
		onScript(s, api.ScriptMail, (*runner).mail),
		onScript(s, api.ScriptEnd, (*runner).end),
		blocking(api.ScriptAgent, s.scriptAgent),
		blocking(api.ScriptReplies, s.scriptReplies),

		onLoop(s, api.BridgeBlocked, s.blocked),
		onLoop(s, api.BridgeJoin, s.join),
		onLoop(s, api.BridgeSync, s.sync),
		blocking(api.BridgeInput, s.input),
		blocking(api.BridgeTool, s.callTool),
		blocking(api.BridgeAbort, s.abortTool),
		blocking(api.BridgeGuard, s.guard),
		onLoop(s, api.BridgeChild, s.child),
		onLoop(s, api.BridgeFleet, s.showFleet),
	} {
		routes[h.Name] = h
	}
	return routes
}

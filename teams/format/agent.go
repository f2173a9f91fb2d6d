package format

import (
	"cmp"
	"slices"
	"strings"

	"pimux/teams"
)

// An agent is what a file of pi-crew or pi-messenger says about a member that any team may use.
type agent struct {
	teams.Member
	// NamedSkills are named in the prompt, not loaded by Pi: they may be in folders that Pi does not know.
	NamedSkills []string
	// MemoryScope is the scope of the agent's own MEMORY.md.
	MemoryScope string
	// CrewRole is the built-in role that a pi-messenger agent stands in for.
	CrewRole string
}

func parseAgent(d *Definition, doc *Document) {
	d.Agent.Member = teams.Member{
		Model: doc.ownModel("model"), Thinking: doc.thinking("thinking"),
		FallbackModels: doc.models("fallbackModels"),
		DisplayName:    doc.prose("displayName"), CanRequestRevisions: doc.flag("canRequestRevisions"), Prompt: doc.body,
	}
	doc.restrict(&d.Agent.Member)
	doc.refuseStrayRestrictions(d.Content)
	d.Agent.NamedSkills = doc.skills(doc.FirstSet("skills", "skill"))
	d.Hints = doc.hints()
	d.Disabled = doc.flag("disabled") || doc.flag("disable") || doc.word("enabled") != "" && !doc.flag("enabled")
}

func parseCrewAgent(d *Definition) {
	d.Name = strings.TrimSuffix(d.Name, ".agent") // Copilot's files end in .agent.md
	d.parseSettings(func(doc *Document) {
		parseAgent(d, doc)
		a := &d.Agent
		a.ReplacePrompt = doc.word(doc.FirstSet("systemPromptMode", "promptMode"), "append", "replace") != "append" && a.Prompt != ""
		a.NoContextFiles = !doc.flag("inheritProjectContext")
		if !doc.flag("inheritSkills") && (!doc.Has("skills") || !meansEverything(strings.TrimSpace(doc.find("skills").raw))) {
			a.Skills = []string{}
		}
		a.MemoryScope = doc.word("memory", "user", "project", "local", "false", "none")
	})
}

func parseMessengerAgent(d *Definition) {
	d.parseSettings(func(doc *Document) {
		parseAgent(d, doc)
		named, replaces := strings.CutPrefix(strings.ToLower(d.Name), "crew-")
		if !replaces {
			named = ""
		}
		d.Agent.CrewRole = teams.CanonicalRole(cmp.Or(doc.word("crewRole", "planner", "worker", "reviewer", "analyst"), named))
		if strings.Contains(d.Agent.Prompt, "pi_messenger") {
			d.Agent.Prompt += "\n\nHere your task is already started, and there is no pi_messenger tool. " +
				"Use team_reserve for reserve, team_message for send, and team_finish for task.done and task.block."
		}
		d.Agent.Tools = slices.DeleteFunc(d.Agent.Tools, func(tool string) bool { return tool == "pi_messenger" })
	})
}

func (d *Document) hints() teams.Hints {
	return teams.Hints{
		Triggers: d.phrases(d.FirstSet("triggers", "trigger")), UseWhen: d.phrases("useWhen"), AvoidWhen: d.phrases("avoidWhen"),
		Cost: d.word("cost", "free", "cheap", "expensive"), Category: d.prose("category"),
	}
}

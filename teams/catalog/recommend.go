package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pimux/teams"
	"pimux/teams/internal/textutil"
)

// A Match is a team's fit to a goal. Only the order of scores means anything.
type Match struct {
	Team        string   `json:"team"`
	Workflow    string   `json:"workflow,omitempty"`
	Description string   `json:"description,omitempty"`
	Score       int      `json:"score"`
	Reasons     []string `json:"reasons"`
}

// Recommend ranks the teams that can run a bare goal by how its words meet their hints. Among equals
// Default comes first, then the cheaper.
func Recommend(root, goal string) []Match {
	c := newCatalog(root)
	words := textutil.SetOf(stems(goal))
	// share is the part of a text's words that the goal has.
	share := func(text string) (found, all int) {
		for _, word := range stems(text) {
			all++
			if words[word] {
				found++
			}
		}
		return found, all
	}
	var matches []Match
	rank := map[string]int{}
	for _, d := range c.all(teams.KindTeam) {
		team, err := c.assemble(d)
		if err != nil || d.ShadowedBy != "" {
			continue
		}
		if _, _, err := c.plan(d, team, nil); err != nil {
			continue
		}
		m := Match{Team: d.Name, Workflow: team.Workflow, Description: team.Description, Reasons: []string{}}
		// A hint counts if the goal has more than percent of its words.
		weigh := func(points, percent int, reason string, hints ...string) {
			for _, hint := range hints {
				if found, all := share(hint); found > 0 && found*100 > all*percent {
					m.Score += points
					m.Reasons = append(m.Reasons, fmt.Sprintf("%s %q", reason, hint))
				}
			}
		}
		own := 0
		if d.Layer != teams.BuiltIn {
			own = 1 // someone wrote these hints for this very work
		}
		weigh(4+own, 99, "trigger", d.Hints.Triggers...)
		weigh(3+own, 50, "use when", d.Hints.UseWhen...)
		weigh(-6, 50, "avoid when", d.Hints.AvoidWhen...)
		weigh(2, 99, "category", d.Hints.Category)
		for _, r := range d.Roles {
			if agent := c.agentFor(r); agent != nil {
				weigh(2, 99, r.Name+"'s trigger", agent.Hints.Triggers...)
				weigh(1, 50, r.Name+"'s use when", agent.Hints.UseWhen...)
				weigh(-2, 50, r.Name+"'s avoid when", agent.Hints.AvoidWhen...)
			}
		}
		if found, _ := share(team.Description); found > 0 {
			m.Score += min(found, 2)
			m.Reasons = append(m.Reasons, "words of its description")
		}
		rank[m.Team] = map[string]int{"free": 1, "cheap": 2, "": 3, "expensive": 4}[d.Hints.Cost]
		if strings.EqualFold(m.Team, teams.Default) {
			rank[m.Team] = 0
		}
		matches = append(matches, m)
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(b.Score-a.Score, rank[a.Team]-rank[b.Team]) })
	return matches
}

// stems returns the words of a text that carry meaning, without their common English endings.
func stems(text string) []string {
	fillers := strings.Fields("a an and are as at be by for from in into is it its of on one or that the then this to when with")
	var found []string
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if slices.Contains(fillers, word) {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
			}
		}
		found = append(found, word)
	}
	return textutil.Unique(found)
}

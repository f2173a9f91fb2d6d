// Package answer parses a reviewer's verdict and a judge's decision.
package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"pimux/teams/internal/markdown"
	"pimux/teams/internal/textutil"
)

// A Verdict is a reviewer's word on a task, or a judge's on a goal.
type Verdict string

// The verdicts.
const (
	Ship         Verdict = "SHIP"
	NeedsWork    Verdict = "NEEDS_WORK"
	MajorRethink Verdict = "MAJOR_RETHINK"
	Achieved     Verdict = "ACHIEVED"
	NotAchieved  Verdict = "NOT_ACHIEVED"
)

// ReviewVerdicts are those that a reviewer can give.
func ReviewVerdicts() []Verdict { return []Verdict{Ship, NeedsWork, MajorRethink} }

// GoalVerdicts are those that a judge can give.
func GoalVerdicts() []Verdict { return []Verdict{Achieved, NotAchieved} }

// What to ask of a reviewer and a judge. ParseReview and ParseJudgement read those who answer in text instead.
const (
	ReviewFormat = `Give team_finish a verdict. ship: it can stay as it is. ` +
		`needs_work: it has defects that its author can fix. major_rethink: the approach is wrong. ` +
		`In the handoff, give each defect with its place and what would be right.`
	JudgeFormat = `Give team_finish the verdict achieved or not_achieved. Its summary gives your evidence, or what is still to do. ` +
		`Use the status "blocked" only if more work cannot help.`
)

// ParseReview finds the verdict of a review. With an error the verdict is NeedsWork: one that is
// missing, hedged or contradicted is never a pass. Quotations and code do not count.
func ParseReview(text string) (Verdict, error) {
	label := regexp.MustCompile(`(?i)(?:^|[.!] )(?:final |overall |review |my )?verdict\s*(?:[:=–—-]|is\b|$)\s*(.*)`)
	word := regexp.MustCompile(`(?i)^(ship|needs[ _-]?work|major[ _-]?rethink)\b(.*)`)
	// What follows SHIP must start a new thought, and set no condition and name no other verdict.
	hedge := regexp.MustCompile(`(?i)^\s*[\pL\d?/|]|^-\pL|needs[ _-]?work|rethink|^\W*(?:not|or)\b|` +
		`^[^.!]*(?:\b(?:if|unless|once|after|when|but|provided|pending|except|not (?:yet|ready|until|before))\b|\?)`)
	ornaments := strings.NewReplacer("*", "", "`", "", "__", "", "✅", "")
	var found []string
	lines, _, _ := markdown.Scan(text, 0)
	awaited, first := false, true
	for _, l := range lines {
		plain := strings.Trim(ornaments.Replace(l.Text), "#- \t")
		if l.Code || plain == "" || plain[0] == '>' {
			continue
		}
		var claims []string
		if m := label.FindStringSubmatch(plain); m != nil {
			claims = []string{m[1]}
			if m[1] == "" {
				awaited = true
				continue
			}
			if again := label.FindStringSubmatch(m[1]); again != nil {
				claims = append(claims, again[1])
			}
		} else if m := word.FindStringSubmatch(plain); awaited || m != nil && m[1] == strings.ToUpper(m[1]) && (first || strings.Trim(m[2], ".!") == "") {
			claims = []string{plain}
		}
		awaited, first = false, false
		for _, claim := range claims {
			m := word.FindStringSubmatch(strings.TrimLeft(claim, `["' `))
			switch {
			case m == nil || textutil.FoldKey(m[1]) == "ship" && hedge.MatchString(m[2]):
				return NeedsWork, fmt.Errorf("the verdict is not clear. %s", ReviewFormat)
			case textutil.FoldKey(m[1]) == "ship":
				found = append(found, string(Ship))
			case textutil.FoldKey(m[1]) == "needswork":
				found = append(found, string(NeedsWork))
			default:
				found = append(found, string(MajorRethink))
			}
		}
	}
	found = textutil.Unique(found)
	switch len(found) {
	case 0:
		return NeedsWork, fmt.Errorf("there is no verdict. %s", ReviewFormat)
	case 1:
		return Verdict(found[0]), nil
	}
	return NeedsWork, fmt.Errorf("there are several verdicts. %s", ReviewFormat)
}

// A Judgement says whether a goal is met. Blocked means that more work cannot help.
type Judgement struct {
	Achieved bool   `json:"achieved"`
	Blocked  bool   `json:"blocked,omitempty"`
	Reason   string `json:"reason"`
}

// ParseJudgement reads a judge's JSON out of any text, or a verdict on a line of its own. With an error, Achieved is false.
func ParseJudgement(text string) (Judgement, error) {
	const maxTries = 100
	claims := len(regexp.MustCompile(`(?i)"achieved"\s*:`).FindAllStringIndex(text, -1))
	var found []Judgement
	line := regexp.MustCompile(`(?i)^\W*verdict\W+(not[ _-])?achieved[*.!\s]*$`)
	lines, _, _ := markdown.Scan(text, 0)
	for _, l := range lines {
		if m := line.FindStringSubmatch(l.Text); m != nil && !l.Code && !strings.Contains(l.Text, ">") {
			found = append(found, Judgement{Achieved: m[1] == "", Reason: strings.TrimSpace(text)})
			claims++
		}
	}
	for range maxTries {
		start := strings.Index(text, "{")
		if start < 0 {
			break
		}
		var answer struct {
			Achieved *bool
			Blocked  bool
			Reason   string
		}
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		if err := decoder.Decode(&answer); err == nil && answer.Achieved != nil {
			reason := strings.TrimSpace(answer.Reason)
			found = append(found, Judgement{*answer.Achieved, answer.Blocked || strings.HasPrefix(strings.ToUpper(reason), "BLOCKED:"), reason})
		} else if _, cut := errors.AsType[*json.SyntaxError](err); err != nil && !cut && decoder.InputOffset() == 0 {
			break // the text ends inside this object, so what it holds is no answer of its own
		}
		text = text[start+max(1, int(decoder.InputOffset())):]
	}
	if len(found) == 0 || len(found) != claims {
		return Judgement{}, fmt.Errorf("the judgement cannot be read. %s", JudgeFormat)
	}
	for _, j := range found {
		if j.Achieved != found[0].Achieved || j.Achieved && j.Blocked {
			return Judgement{}, fmt.Errorf("the judgement contradicts itself. %s", JudgeFormat)
		}
	}
	return found[0], nil
}

package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pimux/sessions/api"
)

// A timing is a command's times at each scale, and the bytes of its longest answer as a tool.
type timing struct {
	command     *api.Command
	shell, tool [len(scales)][]time.Duration
	answer      int
}

// A sheet has the timings by their labels.
type sheet map[string]*timing

func (s sheet) row(label string, c *api.Command) *timing {
	if s[label] == nil {
		s[label] = &timing{command: c}
	}
	return s[label]
}

func (s sheet) has(c *api.Command) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s)), func(t *timing) bool { return t.command == c })
}

func (s sheet) longestAnswer() (bytes int) {
	for _, t := range s {
		bytes = max(bytes, t.answer)
	}
	return bytes
}

func (t *timing) slowest() time.Duration {
	const last = len(scales) - 1
	if t.shell[last] == nil {
		return median(t.tool[last])
	}
	return median(t.shell[last])
}

// String is a Markdown table, slowest first.
func (s sheet) String() string {
	cell := func(columns [len(scales)][]time.Duration) string {
		var figures []string
		for _, samples := range columns {
			if samples != nil {
				figures = append(figures, fmt.Sprintf("%.0f", ms(median(samples))))
			}
		}
		return strings.Join(figures, " / ")
	}
	var out strings.Builder
	out.WriteString("| Command | CLI, ms at 1× / 10× / 100× | Tool, ms | Longest answer, kB |\n|---|--:|--:|--:|\n")
	for _, label := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Compare(s[b].slowest(), s[a].slowest()) }) {
		t, answer := s[label], ""
		if t.answer > 0 {
			answer = fmt.Sprintf("%.1f", float64(t.answer)/1000)
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", label, cell(t.shell), cell(t.tool), answer)
	}
	return out.String()
}

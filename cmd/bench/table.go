package main

import (
	"fmt"
	"strings"
	"time"
)

// row is one comparison. Less is better in every figure.
type row struct {
	what         string
	unit         string
	ours, theirs float64
	peer         string  // "" for a figure that stands alone
	atMost       float64 // the target for ours/theirs, or 0 for none
	zero         bool    // the target is that ours is 0
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func (r row) missed() bool {
	return r.atMost > 0 && r.ours > r.atMost*r.theirs || r.zero && r.ours != 0
}

func (r row) figure(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f %s", v, r.unit)
	}
	return fmt.Sprintf("%.3g %s", v, r.unit)
}

// table is the Markdown of docs/performance.md.
func table(rows []row) string {
	var out strings.Builder
	out.WriteString("| Measure | pimux | Peer | Ratio | Target |\n|---|--:|---|--:|---|\n")
	for _, r := range rows {
		var theirs, ratio, target string
		if r.peer != "" {
			theirs = r.peer + ": " + r.figure(r.theirs)
		}
		if r.theirs > 0 {
			ratio = fmt.Sprintf("%.3f", r.ours/r.theirs)
		}
		if r.atMost > 0 {
			target = fmt.Sprintf("≤ %.3g", r.atMost)
		} else if r.zero {
			target = "0"
		}
		if r.missed() {
			target += ", **missed**"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", r.what, r.figure(r.ours), theirs, ratio, target)
	}
	return out.String()
}

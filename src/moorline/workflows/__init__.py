"""What each command does. A workflow returns data and prints nothing.

`render`, `diff`, `apply` and `expose` are those commands, and `diagnosis` holds `explain`, `doctor`, `watch` and
`audit`. What cannot wait for the result goes to a callback, as a `notice` or as one of `apply`'s `events`.
`offline` is `diff --base`, `deletion` is `diff --delete`, and `expose_ports` is `expose --port`.

They share `input`, which reads and checks what `-f` names; `preview`, which works out what an operator would do;
`store` and `restore`, which write Moorline's own resources; and `wait`, which waits for the operator to act on them.
"""

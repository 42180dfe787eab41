"""The benchmarks that the chapters quote. Each public module has ``run(out, options)``.

They time and repeat single steps, so they reach into the library's private modules, as tests do.
"""

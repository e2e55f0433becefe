project('shapes', 'c')

arcprof = dependency('arcprof')
shapes = shared_library('shapes', 'shapes.c', dependencies: arcprof)
executable('prog', 'main.c', link_with: shapes, dependencies: arcprof)

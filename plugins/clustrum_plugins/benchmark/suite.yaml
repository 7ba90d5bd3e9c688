# The suite that runs when no data are named. It has the form of any suite=FILE.
lfr: { dataset: lfr, n: 500, mixing: [0.2, 0.4, 0.6], seed: [0, 1, 2] }
sparse lfr: { dataset: lfr, n: 500, degree: 8, max_degree: 30, min_size: 20, max_size: 100, seed: [0, 1, 2] }
planted: { dataset: planted, n: 500, groups: 5, mixing: 0.4, seed: [0, 1, 2] }
blobs: { dataset: blobs, n: 500, seed: [0, 1, 2] }
blobs in 10-d: { dataset: blobs, n: 500, groups: 12, dimensions: 10, spread: 4, seed: [0, 1, 2] }
rings: { dataset: rings, seed: [0, 1, 2] }
moons: { dataset: moons, noise: 0.08, seed: [0, 1, 2] }
keywords: { dataset: demo, documents: 600, mixing: 0.3, seed: [0, 1, 2] }

# Invented round figures: dollars a case, and days of shelf life when perfectly fresh.
produce:
  apples: {cost: 26, shelf_life: 21}
  apricots: {cost: 27, shelf_life: 6}
  arugula: {cost: 16, shelf_life: 5}
  asparagus: {cost: 32, shelf_life: 6}
  avocados: {cost: 36, shelf_life: 7}
  bananas: {cost: 17, shelf_life: 6}
  basil: {cost: 18, shelf_life: 4}
  beets: {cost: 16, shelf_life: 18}
  blackberries: {cost: 27, shelf_life: 4}
  blueberries: {cost: 28, shelf_life: 8}
  broccoli: {cost: 21, shelf_life: 7}
  cabbage: {cost: 15, shelf_life: 20}
  carrots: {cost: 18, shelf_life: 18}
  celery: {cost: 22, shelf_life: 12}
  chard: {cost: 20, shelf_life: 5}
  cherries: {cost: 38, shelf_life: 6}
  chilies: {cost: 24, shelf_life: 10}
  coconuts: {cost: 25, shelf_life: 21}
  cucumbers: {cost: 18, shelf_life: 8}
  currants: {cost: 26, shelf_life: 5}
  fennel: {cost: 24, shelf_life: 9}
  figs: {cost: 29, shelf_life: 4}
  garlic: {cost: 34, shelf_life: 28}
  ginger: {cost: 32, shelf_life: 21}
  grapes: {cost: 29, shelf_life: 9}
  guavas: {cost: 25, shelf_life: 7}
  kale: {cost: 20, shelf_life: 6}
  leeks: {cost: 23, shelf_life: 11}
  lemons: {cost: 29, shelf_life: 18}
  limes: {cost: 27, shelf_life: 14}
  lychees: {cost: 37, shelf_life: 6}
  mangoes: {cost: 19, shelf_life: 9}
  melons: {cost: 20, shelf_life: 9}
  mushrooms: {cost: 21, shelf_life: 5}
  nectarines: {cost: 26, shelf_life: 6}
  okra: {cost: 23, shelf_life: 6}
  onions: {cost: 17, shelf_life: 28}
  oranges: {cost: 25, shelf_life: 16}
  papayas: {cost: 26, shelf_life: 7}
  peaches: {cost: 25, shelf_life: 5}
  pears: {cost: 27, shelf_life: 12}
  peppers: {cost: 24, shelf_life: 9}
  pineapples: {cost: 18, shelf_life: 10}
  plantains: {cost: 24, shelf_life: 10}
  plums: {cost: 25, shelf_life: 8}
  potatoes: {cost: 16, shelf_life: 28}
  radishes: {cost: 17, shelf_life: 7}
  raspberries: {cost: 30, shelf_life: 4}
  romaine: {cost: 21, shelf_life: 6}
  shallots: {cost: 27, shelf_life: 24}
  spinach: {cost: 19, shelf_life: 5}
  squash: {cost: 19, shelf_life: 24}
  strawberries: {cost: 23, shelf_life: 4}
  tomatoes: {cost: 22, shelf_life: 7}
  yams: {cost: 23, shelf_life: 21}
  zucchini: {cost: 18, shelf_life: 7}

# For firms, suppliers and accounts.
names: [Alder, Bexley, Calloway, Dunmore, Elwood, Farrow, Garland, Halden, Ibarra, Jessop, Kestrel, Larkin,
        Marlow, Norcott, Okafor, Pelham, Quinlan, Redfern, Salcedo, Tanaka, Upton, Varga, Whitlow, Yardley,
        Zamora, Ashby, Brandt, Corvin, Delmar, Everly, Fenwick, Greaves, Holloway, Ivers, Juniper, Kovac]

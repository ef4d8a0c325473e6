// What the kernel records, and the player replays. Lengths are whole fractions of a pixel.

/** @typedef {[left: number, top: number, width: number, height: number]} Box */
/** @typedef {number[]} Indices The position of each control among its values. */

/**
 * @typedef {object} Spec
 * @property {string} alt
 * @property {[number, number]} size
 * @property {number} unit Lengths to a pixel.
 * @property {Box[]} tiles Those of the first frame.
 * @property {boolean} narrow Whether the figure has a second layout, for a phone.
 * @property {string} prompt What to sketch before the reveal, if anything.
 * @property {ControlSpec[]} controls
 * @property {Indices} start
 * @property {Batch} first
 */

/**
 * @typedef {object} ControlSpec
 * @property {string} name The argument of the explorer's function.
 * @property {"slider" | "choice"} kind
 * @property {string} label
 * @property {string[]} texts Its values, as shown.
 */

/**
 * @typedef {object} Batch
 * @property {number} from The number of the first of these pieces.
 * @property {string[]} pieces Each is an SVG path, an image, or JSON: a Style, Stroke[] or Layout.
 * @property {boolean} [narrow] It is of the layout for a phone, whose pieces are numbered apart.
 * @property {Record<string, Frame | {error: string}>} frames By their indices, joined by commas.
 */

/**
 * @typedef {object} Frame
 * @property {string} text
 * @property {number[]} parts Pieces that are each a Stroke[], in drawing order.
 * @property {number[]} [blank] The parts of a sketch before its reveal.
 * @property {number} layout A piece that is a Layout.
 */

/**
 * @typedef {object} Layout
 * @property {[number, number]} size
 * @property {Box[]} tiles Panels and legend entries, which a narrow screen stacks.
 * @property {DragRegion[]} drag_regions
 */

/** @typedef {number[]} Stroke A shape, a style, and then x and y of each place to draw it. */

/**
 * @typedef {object} Style
 * @property {number[]} clips
 * @property {string} [fill]
 * @property {string} [stroke]
 * @property {number} [width]
 * @property {CanvasLineCap} [cap]
 * @property {CanvasLineJoin} [join]
 * @property {number[]} [dashes]
 * @property {number} [offset]
 * @property {[number, number]} [size] Given if the shape is an image.
 */

/**
 * @typedef {object} DragRegion A panel that answers to the pointer.
 * @property {Box} box
 * @property {string} limits
 * @property {boolean} sketch
 * @property {{control: number, along: 0 | 1, at: number[]}[]} drags `at` places each value.
 */

/**
 * @typedef {object} Host What a notebook or a web page does for its player.
 * @property {(settings: Indices[], missing: boolean) => void} need Asks for frames, the most
 *   wanted first, to be passed to `player.add`. If `missing`, the reader is waiting for the first.
 *   `player.narrow` says of which layout.
 * @property {(indices: Indices) => void} [moved] The reader has changed the controls.
 * @property {boolean} [fills] The player fills its parent, as it would the screen.
 * @property {string} [waiting] What to say while a frame is missing.
 */

-- A textured, normal-lit scene drawn through a canvas, with blending, a stencil and text. Saves shot.png and quits.
local graphics = love.graphics

local LIGHTING = [[
uniform vec3 light;
vec4 effect(vec4 color, Image bricks, vec2 uv, vec2 at) {
    vec2 slope = sin(uv * 25.13) * 0.5;
    vec3 to_light = light - vec3(at, 0.0);
    float diffuse = max(dot(normalize(vec3(slope, 1.0)), normalize(to_light)), 0.0);
    return vec4(Texel(bricks, uv).rgb * color.rgb * (0.15 + 1.2 * diffuse), 1.0);
}
]]

---@return love.Image
local function bricks()
    local texels = love.image.newImageData(64, 64)
    texels:mapPixel(function(x, y)
        if y % 16 < 2 or (x + math.floor(y / 16) % 2 * 16) % 32 < 2 then
            return 0.8, 0.8, 0.75, 1
        end
        return 0.7, 0.25 + y / 320, 0.15 + x / 320, 1
    end)
    local image = graphics.newImage(texels, { mipmaps = true })
    image:setWrap("repeat")
    return image
end

function love.draw()
    local wall, shader, canvas = bricks(), graphics.newShader(LIGHTING), graphics.newCanvas(800, 600)
    shader:send("light", { 280, 220, 160 })
    graphics.setCanvas({ canvas, stencil = true })
    graphics.setShader(shader)
    graphics.draw(wall, graphics.newQuad(0, 0, 200, 150, 64, 64), 0, 0, 0, 4, 4)
    graphics.setShader()
    graphics.stencil(function() graphics.circle("fill", 580, 400, 130) end)
    graphics.setStencilTest("greater", 0)
    graphics.setColor(0.3, 0.7, 1, 0.7)
    graphics.draw(wall, 560, 220, 0.6, 4, 4)
    graphics.setStencilTest()
    graphics.setCanvas()
    graphics.setColor(1, 1, 1)
    graphics.draw(canvas)
    graphics.print("A lit wall", 40, 520, 0, 4, 4)
    graphics.captureScreenshot(function(shot)
        local file = assert(io.open("shot.png", "wb"))
        file:write(shot:encode("png"):getString())
        file:close()
        love.event.quit()
    end)
end

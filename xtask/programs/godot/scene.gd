# Textured solids under a sun that casts shadows and a point light. Saves shot.png and quits.
extends SceneTree

var frames: int = 0


func checkers(tint: Color) -> SpatialMaterial:
	var image := Image.new()
	image.create(64, 64, false, Image.FORMAT_RGBA8)
	image.fill(tint)
	image.lock()
	for y in 64:
		for x in 64:
			if (x / 8 + y / 8) % 2 == 0:
				image.set_pixel(x, y, Color.white)
	image.unlock()
	var texture := ImageTexture.new()
	texture.create_from_image(image)
	var material := SpatialMaterial.new()
	material.albedo_texture = texture
	material.roughness = 0.4
	return material


func place(node: Spatial, at: Vector3, degrees: Vector3) -> void:
	node.translation = at
	node.rotation_degrees = degrees
	root.add_child(node)


func solid(mesh: Mesh, tint: Color, at: Vector3, size: float) -> void:
	var instance := MeshInstance.new()
	instance.mesh = mesh
	instance.material_override = checkers(tint)
	instance.scale = Vector3.ONE * size
	place(instance, at, Vector3(0, 30, 0))


func _initialize() -> void:
	solid(PlaneMesh.new(), Color.darkgreen, Vector3(0, -1, 0), 6.0)
	solid(CubeMesh.new(), Color.firebrick, Vector3(-1.6, 0, 0), 1.0)
	solid(SphereMesh.new(), Color.royalblue, Vector3(1.6, 0, 0.5), 1.0)
	var sun := DirectionalLight.new()
	sun.shadow_enabled = true
	sun.light_energy = 0.7
	place(sun, Vector3.ZERO, Vector3(-45, -50, 0))
	var lamp := OmniLight.new()
	lamp.light_color = Color.orange
	place(lamp, Vector3(0, 0.5, 2.5), Vector3.ZERO)
	place(Camera.new(), Vector3(0, 2.5, 5), Vector3(-28, 0, 0))


func _idle(_delta: float) -> bool:
	frames += 1
	if frames < 4:
		return false
	var shot := root.get_texture().get_data()
	shot.flip_y()
	shot.convert(Image.FORMAT_RGB8)
	quit(shot.save_png("shot.png"))
	return true
